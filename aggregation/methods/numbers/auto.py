"""The choice of method for numbers and probabilities when no truths are known."""

from __future__ import annotations

from aggregation.crowd import Crowd
from aggregation.estimates import Context, Estimates
from aggregation.methods.numbers.averages import median


def auto(crowd: Crowd, context: Context) -> Estimates:
    """The median of the answers."""
    found = median(crowd, context)
    found.add_note("Used the median, which wild answers cannot move.")
    return found
