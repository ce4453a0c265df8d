import pytest

from aggregation.simulation import Traits
from experiments.participation.models import Step
from experiments.participation.simulation import simulate_participants
from experiments.studies.examples import examples
from experiments.studies.files import read_path
from experiments.studies.services import create_study
from experiments.studies.teams import first_team
from tests.support.studies import CHOICE, COLOURS, NUMBER, PROBABILITY, TRAP, make_study

pytestmark = pytest.mark.django_db


def answers(study):
    steps = Step.objects.filter(participant__study=study).order_by("participant__label", "sequence")
    return list(steps.values_list("cells", flat=True))


@pytest.mark.parametrize("name", ["private", "classroom", "panel", "surprisingly-popular"])
def test_by_default_simulated_people_are_attentive_and_finish(name):
    study = create_study(team=first_team(), spec=read_path(examples()[name].path).spec, by="Ada")
    simulate_participants(study=study, count=7)
    outcomes = study.participants.values_list("source", "state", "excluded")
    assert list(outcomes) == [("simulated", "finished", "")] * 7


def test_the_same_seed_gives_the_same_crowd_in_any_language_and_more_people_are_new_ones():
    questions = NUMBER, CHOICE, COLOURS | {"predict": "majority"}, PROBABILITY
    keys = {"protocol": "combined", "confidence": True, "social": {"min_pool": 1}}
    english = make_study(*questions, **keys)
    german = make_study(*questions, **keys, slug="de", language="de")
    for study in (english, german):
        simulate_participants(study=study, count=2)
    first = answers(english)
    assert first == answers(german)
    simulate_participants(study=english, count=2)
    assert answers(english)[len(first) :] != first


def test_a_pool_that_never_fills_does_not_hold_the_simulation():
    study = make_study(protocol="resistant", social={"wait": 3600})
    simulate_participants(study=study, count=2)
    assert Step.objects.filter(state="skipped").count() == 2


def test_careless_people_fail_traps():
    study = make_study(TRAP)
    simulate_participants(study=study, count=12, traits=Traits(careless=1))
    assert study.participants.exclude(excluded="").count() >= 4
