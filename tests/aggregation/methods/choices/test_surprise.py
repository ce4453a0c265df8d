import numpy as np
import pandas as pd
import pytest

from aggregation import aggregate
from tests.aggregation.methods.choices.crowds import accuracy, asked, ballot, misled, row

SP = "surprisingly_popular"


@pytest.mark.parametrize(("share", "status", "winner"), [(0.7, "ok", "b"), (0.5, "ok", "a")])
def test_the_option_that_beats_its_prediction_wins(share, status, winner):
    found = row(ballot("aaabb", predicted_option="a", predicted=share), SP)
    assert (found.status, found.estimate) == (status, winner)


def test_votes_exactly_as_predicted_tie():
    shares = [0.1, 0.7, 0.7, 0.7, 0.8]
    assert row(ballot("aaabb", predicted_option="a", predicted=shares), SP).status == "tie"


def test_an_option_that_nobody_chose_does_not_win():
    frame = ballot("aaa", predicted_option="a", predicted=1.0)
    assert row(frame, SP, questions=asked(options="a|b")).estimate == "a"


@pytest.mark.parametrize(
    ("answers", "winner"), [("a" * 7 + "b" * 3, "b"), ("a" * 8 + "b" * 2, "a")]
)
def test_a_named_majority_counts_as_three_quarters(answers, winner):
    found = row(ballot(answers, predicted_option="a"), SP)
    assert found.estimate == winner
    assert "(1 + 1/k)/2" in found.note


def test_a_named_majority_among_three_counts_as_two_thirds():
    assert row(ballot("aaaabc", predicted_option="a"), SP).status == "tie"


def bayesian_crowd():
    """Exact Bayesians in a world where c is true, but gets few votes and not the largest excess."""
    prior = np.array([0.8, 0.15, 0.05])
    signals = np.array([[0.88, 0.1, 0.02], [0.5, 0.45, 0.05], [0.5, 0.35, 0.15]])
    posterior = prior[:, None] * signals / (prior @ signals)
    predictions = (posterior.T @ signals).repeat([50, 35, 15], axis=0)
    shares = {f"predicted:{option}": predictions[:, k] for k, option in enumerate("abc")}
    return ballot("a" * 50 + "b" * 35 + "c" * 15, **shares)


def test_whole_distributions_find_the_truth_where_the_excess_does_not():
    assert row(bayesian_crowd(), SP, rule="excess").estimate == "b"
    for method in (SP, "surprise_and_skill", "auto"):
        assert row(bayesian_crowd(), method).estimate == "c"


@pytest.mark.parametrize("method", [SP, "surprise_and_skill"])
def test_a_question_without_predictions_gets_no_estimate(method):
    frame = pd.concat(
        [ballot("aab", "q1", predicted_option="a", predicted=0.9), ballot("aab", "q2")]
    )
    found = aggregate(frame, method).estimates
    assert found["status"].tolist() == ["ok", "insufficient"]


@pytest.mark.parametrize("method", ["surprise_and_skill", "auto"])
@pytest.mark.parametrize("same_knowers", [True, False])
@pytest.mark.parametrize("truth", [[0], [1, 0], [0, 0, 0], [0, 1] * 5, [1] * 30])
def test_a_knowing_minority_beats_a_misled_majority(method, same_knowers, truth):
    frame = misled(truth, same_knowers=same_knowers)
    assert accuracy(aggregate(frame, "majority"), truth) == 0
    assert accuracy(aggregate(frame, method), truth) == 1


def test_those_who_know_have_the_skill():
    skills = aggregate(misled([0, 1] * 10), "surprise_and_skill").participants
    knows = skills["participant"].str[1:].astype(int) < 18
    assert skills["skill"][knows].min() > skills["skill"][~knows].max()
