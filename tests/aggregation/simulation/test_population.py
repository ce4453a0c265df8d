import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aggregation import InputError
from aggregation.simulation import Population, Task, Traits

BORDER = Task("border", "number", 734, scale="log", min=0)
CAPITAL = Task("capital", "choice", "no", ("yes", "no"))
ends = st.none() | st.floats(-1e12, 1e12) | st.sampled_from([0, 1, 100])


def people(count, seed=0, **traits):
    population = Population(Traits(**traits), seed)
    return [population.person(index) for index in range(count)]


def test_answers_depend_on_the_seed_the_person_and_the_task_alone():
    answers = [person.answer(BORDER) for person in people(70)]
    assert answers[::-1] == [person.answer(BORDER) for person in reversed(people(70))]
    assert answers != [person.answer(BORDER) for person in people(70, seed=1)]
    assert len(set(answers)) > 50


@pytest.mark.filterwarnings("error")
@given(ends, ends, st.sampled_from(["linear", "log"]), st.floats(0, 1), st.booleans())
def test_everything_said_is_within_the_bounds(low, high, scale, careless, at_the_edge):
    if low is not None and high is not None:
        low, high = sorted([low, high])
    task = Task("q", "number", low if at_the_edge else None, scale=scale, min=low, max=high)
    population = Population(Traits(careless=careless, noise=2, fat_tails=0.3))
    said = [population.truth(task)]
    for person in map(population.person, range(6)):
        answer = person.answer(task)
        said += [answer, person.predict(task), person.revise(task, answer, said[-1])]
        assert 0 <= person.confidence(task) <= 1
    assert all(task.bounds[0] <= value <= task.bounds[1] and math.isfinite(value) for value in said)


def test_probabilities_stay_between_0_and_1_and_follow_the_outcome():
    task = Task("rain", "probability", 1)
    forecasts = [person.answer(task) for person in people(100, misleading=0)]
    assert min(forecasts) >= 0
    assert 0.7 < np.mean(forecasts) < max(forecasts) <= 1


@given(st.integers(2, 12), st.integers(0, 200))
def test_predicted_shares_are_whole_percentages_that_add_up(options, index):
    task = Task("q", "choice", options=tuple(f"o{k}" for k in range(options)))
    shares = Population(Traits(careless=0.2)).person(index).predict(task)
    assert tuple(shares) == task.options
    assert sum(round(100 * share) for share in shares.values()) == 100
    assert min(shares.values()) >= 0


@pytest.mark.parametrize(
    "trap",
    [
        Task("t", "choice", "blue", ("red", "blue", "green"), trap="attention"),
        Task("t", "number", 7.125, trap="attention"),
    ],
)
def test_only_the_careless_fail_attention_traps(trap):
    assert {person.answer(trap) for person in people(100, misleading=1, informed=0)} == {trap.truth}
    assert np.mean([person.answer(trap) == trap.truth for person in people(100, careless=1)]) < 0.5


@pytest.mark.parametrize("misleading", [0, 1])
def test_the_misleading_share_decides_whether_the_majority_is_wrong(misleading):
    votes = [person.answer(CAPITAL) for person in people(200, misleading=misleading)]
    assert (votes.count("yes") > 100) == bool(misleading)
    assert Population(Traits(misleading=misleading)).misleads(CAPITAL) == bool(misleading)


def test_those_who_know_resist_the_cue():
    crowd = people(300, misleading=1)
    first = np.array([person.answer(BORDER) for person in crowd])
    revised = np.array([p.revise(BORDER, a, 100) for p, a in zip(crowd, first, strict=True)])
    kept, error = revised == first, np.abs(np.log(first / 734))
    assert np.median(error[kept]) < 0.15 < 0.7 < np.median(error[~kept])
    assert (np.abs(revised - 100) <= np.abs(first - 100)).all()


def test_without_a_cue_the_answer_stands():
    assert {person.revise(BORDER, 5.0, None) for person in people(20)} == {5.0}


def test_a_hidden_truth_is_never_a_distractor():
    tasks = [
        Task(f"q{k}", "choice", None, tuple("abcd"), distractors=("a", "c")) for k in range(30)
    ]
    assert set(map(Population().truth, tasks)) == {"b", "d"}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Traits(informed=30), "informed must be from 0 to 1"),
        (lambda: Traits(noise=math.nan), "noise"),
        (lambda: Task("q", "text"), "kind"),
        (lambda: Task("q", "choice", options=("a",)), "two or more options"),
        (lambda: Task("q", "choice", "c", ("a", "b")), "truth must be an option"),
        (lambda: Task("q", "number", "many"), "not a number"),
        (lambda: Task("q", "number", math.inf), "not a number"),
        (lambda: Task("q", "number", min=2, max=1), "min is above"),
        (lambda: Population().person(0).revise(CAPITAL, "no", "maybe"), "no possible answer"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(InputError, match=message):
        make()
