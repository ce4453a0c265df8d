"""A crowd made from plain lists, for trying a method out."""

from __future__ import annotations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from aggregation.crowd import Crowd, Kind

_CODED = ("group", "condition", "scripted")


def crowd_of(
    answers: ArrayLike, *, kind: Kind = "number", log: bool = False, **columns: ArrayLike
) -> Crowd:
    """One question from a list of answers, or several from a matrix of questions by people.

    NaN marks a missing answer. Further columns are broadcast to the shape of the answers.

    >>> crowd_of([[1, 2, 3], [4, 5, np.nan]], group=[0, 0, 1]).counts.tolist()
    [3, 2]
    """
    matrix = np.atleast_2d(np.asarray(answers, dtype=float))
    given = ~np.isnan(matrix)
    question, participant = np.nonzero(given)
    names = [f"q{number}" for number in range(len(matrix))]
    facts = {"study": "", "log": log, "scale_inferred": False, "trap": False}
    return Crowd(
        kind=kind,
        questions=pd.DataFrame({"question": names, **facts}),
        participants=pd.Index([f"p{number}" for number in range(matrix.shape[1])]),
        question=question,
        participant=participant,
        answer=matrix[given],
        truth=np.full(len(matrix), np.nan),
        columns={
            name: np.broadcast_to(values, matrix.shape)[given].astype(
                np.int32 if name in _CODED else float
            )
            for name, values in columns.items()
        },
    )
