"""A crowd with known truths made from plain lists, for trying a method out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from aggregation.crowd import Crowd, Kind
from aggregation.methods.numbers.example import crowd_of


def crowd_with_truths(
    answers: ArrayLike, truths: Sequence[float | None], *, kind: Kind = "number", log: bool = False
) -> Crowd:
    """A matrix of questions by people, and each question's truth or None."""
    return replace(crowd_of(answers, kind=kind, log=log), truth=np.array(truths, dtype=float))
