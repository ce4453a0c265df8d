"""Tukey's fences, which keep a few wild answers from deciding a mean."""

from __future__ import annotations

import numpy as np

from aggregation.crowd import Floats
from aggregation.methods.numbers.grouped import Grouped, Sorted

FAR_OUT = 3
ABSURD = 30


def quartiles(ordered: Sorted) -> tuple[Floats, Floats]:
    """The quartiles, moved inwards in a small crowd so that neither rests on an extreme answer."""
    last = ordered.counts - 1
    rank = np.where(last > 1, np.maximum(last / 4, 1), 0)
    return ordered.at(rank), ordered.at(last - rank)


def fenced(by_question: Grouped, values: Floats, ordered: Sorted | None = None) -> Floats:
    """The values, pulled in to three interquartile ranges beyond the quartiles.

    A value thirty ranges out is taken for a slip or a joke, and counts as the median.

    >>> fenced(Grouped(np.zeros(7, int), 1), np.array([1, 2, 3, 4, 5, 6, 1e12])).tolist()
    [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 4.0]
    """
    ordered = ordered or by_question.sorted(values)
    low, high = (quartile[by_question.code] for quartile in quartiles(ordered))
    with np.errstate(over="ignore"):
        width = high - low
        absurd = (values < low - ABSURD * width) | (values > high + ABSURD * width)
        pulled = np.clip(values, low - FAR_OUT * width, high + FAR_OUT * width)
    return np.where(absurd, ordered.quantile(0.5)[by_question.code], pulled)
