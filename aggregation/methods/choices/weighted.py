"""Votes weighted by something that the table states."""

from __future__ import annotations

from aggregation.crowd import Crowd
from aggregation.estimates import Context, Estimates
from aggregation.methods.choices.tally import weighted_vote


def confidence_weighted(crowd: Crowd, context: Context) -> Estimates:
    """The option with the greatest sum of its voters' confidence."""
    return weighted_vote(crowd, crowd.columns["confidence"])


def weighted(crowd: Crowd, context: Context) -> Estimates:
    """The option with the greatest sum of its voters' weights."""
    return weighted_vote(crowd, crowd.columns["weight"])
