"""Weighted means (Laan, Madirolas and de Polavieja 2017, section 3.2)."""

from __future__ import annotations

import numpy as np

from aggregation.crowd import Crowd, Floats
from aggregation.errors import InputError
from aggregation.estimates import Context, Estimates
from aggregation.methods.numbers.averages import average
from aggregation.methods.numbers.finishing import having, note_left_out, number_method
from aggregation.methods.numbers.grouped import Grouped, ratio


@number_method
def confidence_weighted(crowd: Crowd, context: Context) -> Estimates:
    """Σcx/Σc, with c each person's stated confidence.

    >>> crowd = crowd_of([10, 20], confidence=[0.25, 0.75])
    >>> confidence_weighted(crowd, Context()).value.tolist()
    [17.5]
    """
    rated = having(crowd, "confidence")
    return _weighted_mean(crowd, rated, context, rated.columns["confidence"], "confidence")


@number_method
def weighted(crowd: Crowd, context: Context) -> Estimates:
    """Σwx/Σw, with w the `weight` column: a reliability known from elsewhere.

    >>> weighted(crowd_of([10, 20], weight=[3, 1]), Context()).value.tolist()
    [12.5]
    """
    rated = having(crowd, "weight")
    return _weighted_mean(crowd, rated, context, rated.columns["weight"], "weight")


@number_method
def meta_probability(crowd: Crowd, context: Context) -> Estimates:
    """The mean weighted by |answer − prediction| (Martinie, Wilkening and Howe 2020).

    Someone who expects the others to answer differently probably knows something that they do not.

    >>> crowd = crowd_of([0.9, 0.4], kind="probability", predicted=[0.5, 0.5])
    >>> meta_probability(crowd, Context()).value.round(6).tolist()
    [0.8]
    """
    paired = having(crowd, "predicted")
    gaps = np.abs(paired.answer - paired.columns["predicted"])
    return _weighted_mean(crowd, paired, context, gaps, "prediction")


def _weighted_mean(
    crowd: Crowd, rated: Crowd, context: Context, weights: Floats, source: str
) -> Estimates:
    if (weights < 0).any():
        raise InputError(f"A {source} cannot be negative, but one is {weights.min():g}.")
    by_question, question = Grouped.questions(rated), rated.question
    weightless = by_question.max(weights) == 0
    weights = np.where(weightless[question], 1, weights / by_question.unit(weights)[question])
    found = average(rated, context, rated.answer, weights)
    found.fallback = weightless
    found.add_note("Used the mean: all the weights are zero.", weightless)
    note_left_out(found, crowd.counts - rated.counts, f"with no {source}")
    relative = ratio(weights, by_question.mean(weights)[question])
    found.participants = {"weight": Grouped(rated.participant, crowd.n_participants).mean(relative)}
    return found
