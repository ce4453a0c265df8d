"""Methods that count votes."""

from __future__ import annotations

from aggregation.crowd import Crowd
from aggregation.estimates import Context, Estimates
from aggregation.methods.choices.tally import weighted_vote


def majority(crowd: Crowd, context: Context) -> Estimates:
    """The option with the most votes."""
    return weighted_vote(crowd)
