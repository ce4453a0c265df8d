"""Simulated tables with every column, and ways to tell whether two results are the same."""

import json
from functools import cache

import numpy as np
import pandas as pd

from aggregation import METHODS, aggregate, as_table

CASES = [(name, kind) for name, method in METHODS.items() for kind in method.kinds]
OPTIONS = ["no", "yes", "maybe"]


def simulated(kind, questions=36, people=9, seed=0, options=2, known=0.9, bias=0.0):
    """Responses and questions. People differ in skill; a tenth of the answers are missing."""
    rng = np.random.default_rng(seed)
    shape = (questions, people)
    noise = np.linspace(0.2, 1.5, people) * rng.normal(size=shape) + bias
    asked = pd.DataFrame({"question": [f"q{i}" for i in range(questions)], "kind": kind})
    if kind == "choice":
        labels = np.array(OPTIONS[:options])
        truth = rng.integers(options, size=(questions, 1))
        answer = np.where(noise < 0.5, truth, rng.integers(options, size=shape))
        shares = rng.dirichlet([3] * options, size=shape)
        columns = {"answer": labels[answer]}
        if options == 2:
            columns |= {"predicted_option": np.full(shape, "yes"), "predicted": shares[..., 1]}
        else:
            columns |= {f"predicted:{label}": shares[..., i] for i, label in enumerate(labels)}
        asked = asked.assign(truth=labels[truth[:, 0]], options="|".join(labels), positive="yes")
    else:
        level = rng.normal(size=(questions, 1))
        answer = level + noise
        cue = np.median(answer, axis=1, keepdims=True) + np.zeros(shape)
        latent = {
            "answer": answer,
            "predicted": (answer + cue) / 2 + rng.normal(0, 0.2, shape),
            "cue": cue,
            "revised": answer + (cue - answer) * rng.choice([0, 0.3, 0.8], shape),
        }
        if kind == "number":
            columns = {name: np.exp(5 + values / 2).round() for name, values in latent.items()}
            scale = np.where(np.arange(questions) % 3, "log", "linear")
            asked = asked.assign(truth=np.exp(5 + level[:, 0] / 2), scale=scale)
        else:
            columns = {name: (1 / (1 + np.exp(-v))).round(2) for name, v in latent.items()}
            asked["truth"] = (level[:, 0] + rng.logistic(0, 0.4, questions) > 0).astype(float)
    columns |= {"confidence": rng.integers(1, 6, shape) / 5, "weight": rng.integers(1, 4, shape)}
    question, person = np.indices(shape).reshape(2, -1)
    responses = pd.DataFrame(
        {
            "question": asked["question"].to_numpy()[question],
            "participant": [f"p{i}" for i in person],
            **{name: values.ravel() for name, values in columns.items()},
        }
    )
    asked["truth"] = asked["truth"].where(asked.index < known * questions)
    kept = (rng.random(len(responses)) > 0.1) | (person == question % people)
    return responses[kept].reset_index(drop=True), asked


def options_of(name):
    """What a method must be told. The network trains briefly, and must answer for itself."""
    return {"quorum": {"threshold": 2}, "neural": {"steps": 3, "fall_back": False}}.get(name, {})


def prepared(name, responses, questions):
    if name == "credible_vote":
        questions = questions.assign(options=questions["options"] + "|decoy", distractors="decoy")
        responses = responses[["question", "participant", "answer"]]
    return as_table(responses, questions)


def result_of(name, responses, questions, **settings):
    return aggregate(prepared(name, responses, questions), name, **options_of(name), **settings)


@cache
def standard(name, kind):
    """The usual table of a kind, and the method's result for it. Callers must not change them."""
    responses, questions = simulated(kind)
    return responses, questions, result_of(name, responses, questions)


def by_question(result):
    return result.estimates.set_index("question").sort_index()


def assert_same(result, other, labels=None, *, questions=slice(None)):
    """The same estimates, ties, intervals and probabilities, once `labels` are renamed."""
    ours, theirs = by_question(result).loc[questions], by_question(other).loc[questions]
    labels = labels or {}
    for column in ("n", "status"):
        assert ours[column].tolist() == theirs[column].tolist()
    assert [sorted(labels.get(o, o) for o in json.loads(t or "[]")) for t in ours["tied"]] == [
        json.loads(tied or "[]") for tied in theirs["tied"]
    ]
    numeric = ["lower", "upper"]
    if "probability" in ours:
        numeric = ["probability"]
        renamed = [labels.get(option, option) for option in ours["estimate"].fillna("")]
        assert renamed == theirs["estimate"].fillna("").tolist()
    else:
        numeric.append("estimate")
    np.testing.assert_allclose(
        ours[numeric].astype(float), theirs[numeric].astype(float), rtol=1e-5, atol=1e-7
    )


def assert_sound(result, kind):
    """What every result promises, however awkward the crowd."""
    rows = result.estimates
    assert rows["status"].isin(["ok", "tie", "fallback", "insufficient"]).all()
    answered = rows["status"].isin(["ok", "fallback"])
    assert (rows["estimate"].notna() == answered).all()
    assert ((rows["tied"] != "") == (rows["status"] == "tie")).all()
    assert (rows.loc[rows["status"].isin(["fallback", "insufficient"]), "note"] != "").all()
    assert (rows.loc[answered, "n"] > 0).all()
    if kind == "choice":
        chances = result.probabilities
        assert chances["probability"].between(0, 1 + 1e-12).all()
        totals = chances.groupby("question")["probability"].sum()
        decided = rows.loc[rows["status"] != "insufficient", "question"]
        np.testing.assert_allclose(totals[decided].astype(float), 1)
        return
    lower, value, upper = (
        rows.loc[answered, ["lower", "estimate", "upper"]].astype(float).to_numpy().T
    )
    assert np.isfinite(value).all()
    assert not (lower > value).any()
    assert not (upper < value).any()
    if kind == "probability":
        assert not ((value < 0) | (value > 1) | (lower < 0) | (upper > 1)).any()
