import pytest

from experiments.participation import flow
from experiments.participation.inputs import InvalidReply
from experiments.participation.stages import Turn
from tests.support.studies import (
    CHOICE,
    COLOURS,
    NUMBER,
    PROBABILITY,
    answer,
    join,
    make_study,
    position,
)

pytestmark = pytest.mark.django_db
NO_CUE = {"social": {"show": "none"}}


def route(participant):
    """Take the whole study, and give each page's question and stage."""
    pages, turn = [], position(participant)
    while isinstance(turn, Turn):
        pages.append(f"{turn.question.id} {turn.step.stage}")
        turn = answer(participant, {"answer": 1, "predicted": 1})
    return pages


def cells(participant):
    return [step.cells for step in participant.steps.order_by("sequence")]


@pytest.mark.parametrize(
    ("protocol", "stages"),
    [
        ("private", ["answer"]),
        ("resistant", ["answer", "revise"]),
        ("surprisingly_popular", ["answer", "predict"]),
        ("combined", ["answer", "predict", "revise"]),
    ],
)
def test_a_protocol_is_a_list_of_stages(protocol, stages):
    study = make_study(protocol=protocol, **NO_CUE)
    assert route(join(study)) == [f"border {stage}" for stage in stages]


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        ("private_first", "a answer, a predict, b answer, a revise, b revise"),
        ("by_question", "a answer, a predict, a revise, b answer, b revise"),
    ],
)
def test_both_orders_with_mixed_protocols(order, expected):
    questions = NUMBER | {"id": "a", "protocol": "combined"}, NUMBER | {"id": "b"}
    study = make_study(*questions, protocol="resistant", order=order, **NO_CUE)
    assert ", ".join(route(join(study))) == expected


def test_shuffling_gives_each_person_every_question_in_an_order_of_their_own():
    study = make_study(*(NUMBER | {"id": n} for n in range(10)), shuffle_questions=True)
    first, second = route(join(study)), route(join(study))
    assert first != second
    assert sorted(first) == sorted(second) == [f"{n} answer" for n in range(10)]


def test_shuffled_options_keep_their_order_through_the_stages():
    many = CHOICE | {"options": list("abcdefghijkl"), "shuffle_options": True}
    study = make_study(many, protocol="resistant", **NO_CUE)
    person = join(study)
    options = position(person).options
    assert options != position(join(study)).options
    assert answer(person, "a").options == options


def test_a_step_is_answered_once():
    person = join(make_study(NUMBER, PROBABILITY))
    position(person)
    stale = flow.find_participant(person.token)
    answer(person, 700)
    assert not flow.submit(stale, 0, {"answer": "1"})
    assert not flow.submit(flow.find_participant(person.token), 5, {"answer": "1"})
    assert cells(person) == [{"answer": 700}, {}]


def test_percentages_are_stored_as_shares():
    person = join(make_study(PROBABILITY, CHOICE, protocol="surprisingly_popular", confidence=True))
    answer(person, {"answer": "70%", "confidence": 57}, {"predicted": "0.5 %"})
    answer(person, {"answer": "no", "confidence": 0}, {"predicted": 80, "predicted_option": "no"})
    assert cells(person) == [
        {"answer": 0.7, "confidence": 0.57},
        {"predicted": 0.005},
        {"answer": "no", "confidence": 0},
        {"predicted": 0.8, "predicted_option": "yes"},
    ]


def test_a_fraction_typed_for_a_percentage_is_asked_again():
    with pytest.raises(InvalidReply, match="Enter 70 if you mean 70%"):
        answer(join(make_study(PROBABILITY)), "0.7")


def test_shares_of_several_options_must_add_up():
    person = join(make_study(COLOURS, protocol="surprisingly_popular"))
    answer(person, "red")
    with pytest.raises(InvalidReply, match="add up to 120%"):
        answer(person, {f"predicted:{option}": 40 for option in COLOURS["options"]})
    answer(person, {f"predicted:{option}": 33 for option in COLOURS["options"]})
    assert list(cells(person)[1].values()) == pytest.approx([1 / 3] * 3)


def test_only_the_majority_can_be_asked_for():
    person = join(make_study(COLOURS, protocol="surprisingly_popular", predict="majority"))
    answer(person, "red", {"predicted_option": "blue"})
    assert cells(person)[1] == {"predicted_option": "blue"}
