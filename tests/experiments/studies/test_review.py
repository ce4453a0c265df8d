import pytest

from experiments.studies.design import design_of
from experiments.studies.review import review
from tests.support.studies import CHOICE, NUMBER, TRAP, make_study

pytestmark = pytest.mark.django_db
SOUND = {"consent": "Yes?", "protocol": "resistant", "social": {"wait": 30}, "opened": False}


def titles(*questions, **keys):
    return [finding.title for finding in review(design_of(make_study(*questions, **SOUND | keys)))]


def test_a_sound_design_gets_no_findings():
    assert titles(NUMBER, TRAP, CHOICE, capacity=6) == []


@pytest.mark.parametrize(
    ("questions", "keys", "expected"),
    [
        ([NUMBER], {"capacity": 5}, "A cue can never appear"),
        ([NUMBER], {"social": {}}, "The first few participants will see no cue"),
        ([NUMBER | {"social": {"show": "mean"}}], {}, "One wild answer can take over the cue"),
        ([NUMBER, CHOICE], {"order": "by_question"}, "Cues come before later private answers"),
        ([NUMBER, CHOICE | {"protocol": "private"}], {}, "Protocol is confounded with order"),
        ([NUMBER, TRAP | {"protocol": "private"}], {}, "A trap gives itself away"),
        (
            [NUMBER, TRAP | {"text": "Attention check: choose blue."}],
            {},
            "A trap gives itself away by its wording",
        ),
        (
            [CHOICE | {"id": n, "truth": "yes"} for n in range(4)],
            {},
            "The true option is always in the same place",
        ),
        (
            [NUMBER],
            {"analysis": {"primary": "minimal_pivot"}},
            "The primary method, minimal_pivot, can answer no question",
        ),
    ],
)
def test_each_weakness_is_found_alone(questions, keys, expected):
    assert titles(*questions, **keys) == [expected]
