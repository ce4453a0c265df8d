"""Each check fires on a simulated crowd that has its fault, and only there."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from aggregation import Settings, as_table
from aggregation.diagnostics import diagnose
from aggregation.simulation import Traits, make_tasks, simulate

SOUND = Traits(
    informed=0, misleading=0, bias=0, fat_tails=0, correlation=0, noise=0.2, insight=0, resistance=0
)
# Voters need some knowledge, here spread evenly over everyone.
VOTERS = {"informed": 0.4, "consistency": 0}


def crowd(kind="number", questions=30, people=40, seed=0, scale="linear", design=None, **traits):
    tasks = make_tasks(questions, kind, scale=scale)
    made = simulate(tasks, people, replace(SOUND, **traits), seed=seed, **design or {})
    return made.responses.drop(columns="confidence"), made.questions


def found(responses, questions, **settings):
    checks = diagnose(as_table(responses, questions), settings=Settings(**settings))
    assert all(check.remedy for check in checks.values() if check.verdict == "found")
    assert all(check.needed for check in checks.values() if check.verdict == "unknown")
    return {key for key, check in checks.items() if check.verdict == "found"}


def verdicts(responses, questions):
    return {key: check.verdict for key, check in diagnose(as_table(responses, questions)).items()}


@pytest.mark.parametrize("seed", range(5))
def test_a_sound_crowd_is_cleared_of_all_five(seed):
    design = {"protocol": "combined", "group_size": 5}
    assert set(verdicts(*crowd(seed=seed, design=design)).values()) == {"clear"}
    votes = verdicts(*crowd("choice", seed=seed, design=design, **VOTERS))
    assert votes.pop("tails") == "not_applicable"
    assert set(votes.values()) == {"clear"}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("fault", "kind", "traits"),
    [
        ("knowledge", "number", {"informed": 0.5, "consistency": 1, "informed_noise": 0.13}),
        ("dependence", "number", {"correlation": 0.3}),
        ("tails", "number", {"fat_tails": 0.05}),
        ("bias", "number", {"bias": -0.2}),
        ("knowledge", "choice", VOTERS | {"consistency": 1}),
        ("dependence", "choice", VOTERS | {"correlation": 0.15, "informed": 0.3}),
    ],
)
def test_one_fault_sets_off_its_own_check_only(fault, kind, traits, seed):
    assert found(*crowd(kind, seed=seed, **traits)) == {fault}


@pytest.mark.parametrize(
    ("kind", "cost", "fires"),
    [
        ("number", "threshold:5", True),
        ("number", "square_root", True),
        ("number", "squared", False),
        ("choice", "youden", True),
        ("choice", "brier", False),
    ],
)
def test_the_cost_check_follows_the_cost(kind, cost, fires):
    responses, questions = crowd(kind, **VOTERS if kind == "choice" else {})
    assert ("cost" in found(responses, questions, cost=cost)) == fires


def test_the_cost_check_gives_the_papers_example():
    answers = pd.DataFrame(
        {"question": "q", "participant": [*"abcd"], "answer": [178, 180, 182, 192]}
    )
    table = as_table(answers, pd.DataFrame({"question": ["q"], "kind": "number", "truth": 180}))
    (evidence,) = diagnose(table, settings=Settings(cost="threshold:1"))["cost"].evidence
    assert "mean scored 1, and one person picked at random 0.75" in evidence.text


def test_a_misled_majority_is_bias_and_predictions_reveal_who_knows():
    design = {"protocol": "surprisingly_popular"}
    made = crowd("choice", people=150, design=design, informed=0.3, consistency=0, misleading=1)
    assert {"bias", "knowledge"} <= found(*made)


def test_leaning_towards_one_option_is_bias():
    responses, questions = crowd("choice", **VOTERS)
    leaning = np.random.default_rng(0).random(len(responses)) < 0.25
    responses["answer"] = responses["answer"].mask(leaning, "o1")
    assert found(responses, questions) == {"bias"}


def test_the_resistant_show_knowledge_on_one_question_with_no_truth():
    design = {"protocol": "resistant"}
    traits = {"informed": 0.25, "misleading": 1, "resistance": 1}
    responses, questions = crowd(questions=1, people=150, design=design, **traits)
    assert "knowledge" in found(responses, questions.drop(columns="truth"))


def test_skill_shows_without_truths():
    responses, questions = crowd("choice", informed=0.4, consistency=1)
    assert found(responses, questions.drop(columns="truth")) == {"knowledge"}


def test_a_copycat_shows_without_truths():
    responses, questions = crowd()
    copy = responses[responses["participant"] == "p1"].assign(participant="p0")
    assert found(pd.concat([responses, copy]), questions.drop(columns="truth")) == {"dependence"}


def test_answers_given_after_a_cue_are_dependent():
    made = crowd(design={"protocol": "resistant", "group_size": 5})
    assert "dependence" in found(*made, stage="revised")


@pytest.mark.parametrize(("boldness", "verdict"), [(1, "clear"), (0.3, "found"), (4, "found")])
def test_timid_or_rash_forecasts_are_bias(boldness, verdict):
    random = np.random.default_rng(0)
    odds = random.normal(0, 1.5, 300)
    happened = random.random(300) < 1 / (1 + np.exp(-odds))
    said = 1 / (1 + np.exp(-boldness * odds[:, None] + random.normal(0, 0.2, (300, 5))))
    question, participant = np.indices(said.shape).reshape(2, -1)
    responses = pd.DataFrame(
        {"question": question, "participant": participant, "answer": said.ravel()}
    )
    questions = pd.DataFrame({"question": range(300), "kind": "probability", "truth": happened * 1})
    assert verdicts(responses, questions)["bias"] == verdict


def test_without_evidence_one_cannot_tell():
    responses, questions = crowd(questions=1, people=6, bias=-1)
    told = verdicts(responses, questions.drop(columns="truth"))
    assert told == {"cost": "clear"} | dict.fromkeys(
        ["knowledge", "dependence", "tails", "bias"], "unknown"
    )


def test_one_question_far_to_one_side_of_its_truth_is_bias():
    assert found(*crowd(questions=1, bias=-0.5)) == {"bias"}
