import itertools
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.optimize import linprog
from scipy.stats import binom, norm

from aggregation import InputError, aggregate, theory
from aggregation.reproduction.voting import accuracy_of, simulate_jury
from aggregation.simulation import Task, Traits, simulate, simulate_detection

HEIGHTS = [178, 180, 182, 192]
CASES = 3000
chances = st.floats(0, 1)
percentages = st.integers(0, 100).map(lambda percent: percent / 100)


def known(value):
    return pytest.approx(value, abs=5e-7)


def within_sampling_error(exact):
    return pytest.approx(exact, abs=3.5 * math.sqrt(exact * (1 - exact) / CASES))


def test_condorcet():
    found = theory.condorcet([3, 5, 11, 45], 0.7)
    assert found == known([0.784, 0.83692, 0.921775, 0.997575])


def test_many_eyes_and_the_majority_in_its_setting():
    assert theory.many_eyes([3, 5, 11], 0.4) == known([0.892, 0.96112, 0.998186])
    assert theory.many_eyes_majority([3, 5, 11], 0.4) == known([0.676, 0.65872, 0.623251])


def test_quorum():
    sizes = [5, 10, 20, 50]
    assert theory.quorum_threshold(sizes, 0.05, 0.3).tolist() == [0, 1, 2, 7]
    found = theory.quorum_accuracy(sizes, 0.05, 0.3)
    assert found == known([0.802855, 0.882277, 0.944517, 0.994774])
    assert theory.quorum_accuracy(50, 0.05, 0.3, threshold=0) == known(0.538472)


@pytest.mark.parametrize(
    ("n", "expected"),
    [
        (5, [0.593127, 0.616905, 0.654829, 0.698377]),
        (20, [0.671036, 0.727016, 0.801899, 0.915753]),
        (50, [0.759704, 0.830887, 0.912429, 0.989596]),
    ],
)
def test_distractors(n, expected):
    assert theory.distractor_vote(n, 0.1, [2, 4, 10, 100]) == known(expected)


@pytest.mark.parametrize(
    ("cost", "choosing", "averaging"),
    [
        ("absolute", 4, 3),
        ("squared", 38, 9),
        ("threshold:1", 0.75, 1),
        ("square_root", 1.573132, 1.732051),
        (lambda estimate, truth: np.maximum(truth - estimate, 0), 0.5, 0),
    ],
)
def test_choosing_against_averaging(cost, choosing, averaging):
    assert theory.choosing_cost(HEIGHTS, 180, cost) == known(choosing)
    assert theory.averaging_cost(HEIGHTS, 180, cost) == known(averaging)


def test_plain_numbers_give_plain_numbers():
    assert type(theory.condorcet(3, 0.7)) is float
    assert type(theory.distractor_vote(3, 0.1, 4)) is float
    assert type(theory.quorum_threshold(n=3, false_alarm=0.05, hit=0.3)) is int


@given(st.integers(1, 60), chances)
def test_a_tie_counts_a_half(n, p):
    credit = (1 + np.sign(2 * np.arange(n + 1) - n)) / 2
    chance = [math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)]
    assert theory.condorcet(n, p) == pytest.approx(credit @ chance, abs=1e-12)


@given(st.integers(1, 40), percentages, percentages, st.floats(0.001, 0.999))
def test_no_threshold_beats_the_quorum(n, false_alarm, hit, base_rate):
    assume(hit > false_alarm)
    every = np.arange(-1, n + 1)
    accuracy = base_rate * binom.sf(every, n, hit) + (1 - base_rate) * binom.cdf(
        every, n, false_alarm
    )
    assert theory.quorum_accuracy(n, false_alarm, hit, every, base_rate) == pytest.approx(accuracy)
    best = theory.quorum_accuracy(n, false_alarm, hit, base_rate=base_rate)
    assert best == pytest.approx(accuracy.max(), abs=1e-12)


@pytest.mark.parametrize(("false_alarm", "hit", "expected"), [(0, 0.3, 0), (0.2, 1, 8), (0, 1, 8)])
def test_thresholds_where_a_rate_is_certain(false_alarm, hit, expected):
    assert theory.quorum_threshold(9, false_alarm, hit) == expected


@given(st.integers(1, 5), percentages, st.integers(2, 6))
def test_distractors_match_a_count_of_every_outcome(n, experts, options):
    lucky = (1 - experts) / options
    chance = {1: experts + lucky, -1: lucky, 0: lucky * (options - 2)}
    expected = sum(
        math.prod(chance[vote] for vote in votes) * (1 + np.sign(sum(votes))) / 2
        for votes in itertools.product(chance, repeat=n)
    )
    assert theory.distractor_vote(n, experts, options) == pytest.approx(expected)


def test_endless_distractors_give_many_eyes():
    assert theory.distractor_vote(7, 0.1, math.inf) == pytest.approx(theory.many_eyes(7, 0.1))
    assert theory.distractor_vote(7, 0, math.inf) == 0.5


@given(st.integers(1, 12), percentages)
def test_the_worst_case_is_the_least_that_any_dependence_gives(n, p):
    right = np.arange(n + 1)
    credit = (1 + np.sign(2 * right - n)) / 2
    least = linprog(credit, A_eq=[np.ones(n + 1), right / n], b_eq=[1, p]).fun
    assert theory.majority_worst_case(n, p) == pytest.approx(least, abs=1e-7)


@given(st.lists(st.floats(-1e3, 1e3), min_size=1, max_size=8), st.floats(-1e3, 1e3))
def test_averaging_never_loses_under_a_convex_cost(answers, truth):
    for cost in "absolute", "squared":
        choosing = theory.choosing_cost(answers, truth, cost)
        assert theory.averaging_cost(answers, truth, cost) <= choosing * (1 + 1e-9) + 1e-9


def test_millions_of_people_approach_the_normal_limit():
    n, edge = 9_000_001, 1 / 6000
    assert theory.condorcet(n, 0.5 + edge) == pytest.approx(norm.cdf(1), abs=1e-6)
    assert theory.condorcet(n - 1, 0.5) == pytest.approx(0.5, abs=1e-9)
    assert theory.many_eyes(n, 1 / n) == pytest.approx(1 - 0.5 / math.e, abs=1e-7)
    rates = 0.5 - edge, 0.5 + edge
    assert theory.quorum_threshold(n, *rates) == n // 2
    assert theory.quorum_accuracy(n, *rates) == pytest.approx(norm.cdf(1), abs=1e-6)
    lead = 1e-4 * math.sqrt(n / (1e-4 + 0.2 * (1 - 1e-4)))
    assert theory.distractor_vote(n, 1e-4, 10) == pytest.approx(norm.cdf(lead), abs=1e-6)
    assert theory.majority_worst_case(n, 0.8) == pytest.approx(0.6, abs=1e-6)
    assert theory.correlated_mean_error([n, math.inf], 2, 0.25, 1) == pytest.approx(2, abs=1e-6)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (theory.condorcet, (0, 0.7), "n must be a whole number"),
        (theory.condorcet, (2.5, 0.7), "not 2.5"),
        (theory.condorcet, (math.inf, 0.7), "n must be"),
        (theory.condorcet, ("many", 0.7), "not 'many'"),
        (theory.condorcet, (3, 70), "p must be from 0 to 1"),
        (theory.many_eyes, (3, math.nan), "t must be"),
        (theory.quorum_threshold, (5, 0.3, 0.05), "hit must be greater"),
        (theory.quorum_threshold, (5, 0.05, 0.3, 0), "base_rate"),
        (theory.quorum_accuracy, (5, 0.05, 0.3, 1.5), "threshold"),
        (theory.distractor_vote, (5, 0.1, 1), "options"),
        (theory.correlated_mean_error, (5, 1, -0.3), "below −1/"),
        (theory.correlated_mean_error, (5, -1), "sd"),
        (theory.choosing_cost, ([], 1), "one or more"),
        (theory.averaging_cost, ([1], 1, "cubic"), "no cost"),
    ],
)
def test_bad_arguments_are_named(function, arguments, message):
    with pytest.raises(InputError, match=message):
        function(*arguments)


@pytest.mark.parametrize("n", [4, 11])
def test_the_majority_method_follows_condorcet(n):
    found = accuracy_of("majority", simulate_jury(CASES, n, 0.4, 2, seed=1))
    assert found == within_sampling_error(theory.condorcet(n, 0.7))


def test_the_full_vote_method_follows_many_eyes():
    threats = simulate_detection(CASES, 4, false_alarm=0, hit=0.4, seed=1)
    assert accuracy_of("full_vote", threats) == within_sampling_error(theory.many_eyes(4, 0.4))
    exact = theory.many_eyes_majority(4, 0.4)
    assert accuracy_of("majority", threats) == within_sampling_error(exact)


def test_the_quorum_method_follows_its_theory():
    rates = {"false_alarm": 0.05, "hit": 0.3}
    found = accuracy_of("quorum", simulate_detection(CASES, 10, seed=1, **rates), **rates)
    assert found == within_sampling_error(theory.quorum_accuracy(10, **rates))


def test_the_credible_vote_method_follows_its_theory():
    found = accuracy_of("credible_vote", simulate_jury(CASES, 20, 0.1, 10, seed=1))
    assert found == within_sampling_error(theory.distractor_vote(20, 0.1, 10))


def test_the_majority_method_can_sink_to_its_worst_case():
    right_votes = [5] * 7 + [2] * 5
    rows = [
        (f"q{q}", f"p{p}", "right" if p < votes else "wrong")
        for q, votes in enumerate(right_votes)
        for p in range(5)
    ]
    frame = pd.DataFrame(rows, columns=["question", "participant", "answer"])
    found = (aggregate(frame, "majority").estimates["estimate"] == "right").mean()
    assert (frame["answer"] == "right").mean() == 0.75
    assert found == pytest.approx(theory.majority_worst_case(5, 0.75))


def test_the_mean_method_has_the_error_of_a_correlated_mean():
    traits = Traits(informed=0, misleading=0, fat_tails=0, noise=2, correlation=0.3, bias=0.5)
    tasks = [Task(f"q{k}", "number", 0, unit=1) for k in range(CASES)]
    responses, questions = simulate(tasks, 8, traits)
    means = aggregate(responses, "mean", questions=questions).estimates["estimate"]
    expected = theory.correlated_mean_error(8, sd=2, correlation=0.3, bias=0.5)
    assert expected == pytest.approx(0.25 + 4 * (1 + 7 * 0.3) / 8)
    assert (means**2).mean() == pytest.approx(expected, rel=0.08)
