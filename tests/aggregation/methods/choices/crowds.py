"""Small tables for the tests of the choice methods."""

import numpy as np
import pandas as pd

from aggregation import aggregate


def ballot(answers, question="q", **columns):
    """One question, one character an answer."""
    people = [f"p{number}" for number in range(len(answers))]
    rows = {"question": question, "participant": people, "answer": list(answers)}
    return pd.DataFrame(rows | columns)


def asked(*questions, **columns):
    return pd.DataFrame({"question": questions or ["q"], "kind": "choice", **columns})


def row(frame, method="auto", **settings):
    return aggregate(frame, method, **settings).estimates.iloc[0]


def grid(answers, options="abcdefgh"):
    """A table from a matrix of questions by people."""
    question, person = np.indices(answers.shape).reshape(2, -1)
    return pd.DataFrame(
        {
            "question": [f"q{number}" for number in question],
            "participant": [f"p{number}" for number in person],
            "answer": np.array(list(options))[answers.ravel()],
        }
    )


def skilled(accuracies, questions=300, options=3, seed=0):
    """Simulated people with the given accuracies: their answers, and the truths."""
    random, shape = np.random.default_rng(seed), (questions, len(accuracies))
    truth = random.integers(options, size=questions)
    wrong = (truth[:, None] + random.integers(1, options, size=shape)) % options
    return np.where(random.random(shape) < accuracies, truth[:, None], wrong), truth


def accuracy(result, truth, options="abcdefgh"):
    """The share of `grid`'s questions that are answered rightly; a tie counts as wrong."""
    found = result.estimates.set_index("question")["estimate"]
    return np.mean([found[f"q{number}"] == options[k] for number, k in enumerate(truth)])


def misled(truth, people=60, same_knowers=True, seed=0):
    """Three in ten know the answer, the rest are lured, and all expect the lure to be popular."""
    random, shape = np.random.default_rng(seed), (len(truth), people)
    knows = np.broadcast_to(np.arange(people) < 0.3 * people, shape)
    knows = knows if same_knowers else random.permuted(knows, axis=1)
    right = random.random(shape) < np.where(knows, 0.95, 0.1)
    lure = np.clip(np.where(right, 0.7, 0.9) + random.normal(0, 0.1, shape), 0, 1)
    truth = np.asarray(truth)[:, None]
    frame = grid(np.where(right, truth, 1 - truth))
    return frame.assign(predicted_option="a", predicted=np.where(truth, lure, 1 - lure).ravel())
