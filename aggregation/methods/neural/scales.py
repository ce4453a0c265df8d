"""Put every question on one footing: answers counted in spreads from their median."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from aggregation.crowd import Crowd, Flags, Floats
from aggregation.methods.numbers.grouped import Grouped

SUREST = 0.01
"""Probabilities are kept this far from 0 and 1 before their log-odds are taken."""

_STRANGE_LEVEL = 4.0
_STRANGE_SPREAD = 3.0


def logarithmic(crowd: Crowd) -> Flags:
    return crowd.questions["log"].to_numpy(dtype=bool) & (crowd.kind == "number")


def to_working(crowd: Crowd, values: Floats, log: Flags) -> Floats:
    """Log-odds, logarithms or the values themselves; NaN where there is no logarithm."""
    if crowd.kind == "probability":
        clipped = np.clip(values, SUREST, 1 - SUREST)
        return np.log(clipped / (1 - clipped))
    return np.where(log, np.log(np.where(values > 0, values, np.nan)), values)


def from_working(crowd: Crowd, values: Floats) -> Floats:
    if crowd.kind == "probability":
        return (1 + np.tanh(values / 2)) / 2
    return np.where(logarithmic(crowd), np.exp(np.minimum(values, 700)), values)


def usable(crowd: Crowd) -> Crowd:
    """The crowd without the answers and truths that have no logarithm on a log scale.

    A question with a negative answer, or on which half the answers are zero, loses them all: the
    positive ones alone would mislead.
    """
    log = logarithmic(crowd)
    if not log.any():
        return crowd
    count = Grouped.questions(crowd).count
    sound = (count(crowd.answer < 0) == 0) & (2 * count(crowd.answer == 0) < crowd.counts)
    kept = crowd.rows(~log[crowd.question] | (sound[crowd.question] & (crowd.answer > 0)))
    return replace(kept, truth=np.where(log & (crowd.truth <= 0), np.nan, crowd.truth))


@dataclass(frozen=True)
class Frame:
    """Where each question's answers lie on its working scale.

    Attributes:
        answer: One a member. Everything else has one value a question.
        unit: The spread of the answers, drawn towards the usual one in a small crowd.
        yardstick: What errors are divided by: the usual spread, unless the answers rule it out.
        level: How high the answers lie among the questions that were learned from.
        width: The logarithm of the unit over the usual spread.
    """

    answer: Floats
    centre: Floats
    unit: Floats
    yardstick: Floats
    level: Floats
    width: Floats


def _measure(crowd: Crowd) -> tuple[Floats, Floats, Floats, Floats]:
    answer = to_working(crowd, crowd.answer, logarithmic(crowd)[crowd.question])
    by_question = Grouped.questions(crowd)
    centre = by_question.median(answer)
    distance = np.abs(answer - centre[crowd.question])
    # Rounding the rank down keeps one wild answer among three from setting the spread.
    spread = by_question.sorted(distance).at(np.floor(0.75 * (crowd.counts - 1)))
    return answer, centre, spread, by_question.mean(distance)


def learn_scales(crowd: Crowd) -> dict[str, Any]:
    """For the linear and the logarithmic questions: the usual spread at each level of answers."""
    if crowd.kind == "probability":
        return {}
    _, centre, spread, _ = _measure(crowd)
    log = logarithmic(crowd)
    if not spread.any():
        spread = np.abs(to_working(crowd, crowd.truth, log) - centre)
    scales = {}
    for name, on_scale in (("linear", ~log), ("log", log)):
        chosen = np.flatnonzero(on_scale & (spread > 0))
        if len(chosen):
            ordered = chosen[np.lexsort([spread[chosen], centre[chosen]])]
            bins = np.array_split(ordered, int(np.clip(len(chosen) // 15, 1, 8)))
            low, middle, high = np.quantile(centre[chosen], [0.1, 0.5, 0.9])
            scales[name] = {
                "levels": [float(np.median(centre[part])) for part in bins],
                "log_spreads": [float(np.median(np.log(spread[part]))) for part in bins],
                "middle": float(middle),
                "range": float(max(high - low, np.median(spread[chosen]))),
            }
    return scales


def frame_of(crowd: Crowd, scales: dict[str, Any]) -> Frame:
    answer, centre, spread, mean_distance = _measure(crowd)
    ones = np.ones(crowd.n_questions)
    if crowd.kind == "probability":
        return Frame(answer, centre, ones, ones, centre, 0 * ones)
    log = logarithmic(crowd)
    tenth = np.where(log | (centre == 0), 0.1, 0.1 * np.abs(centre))
    usual, level = np.where(spread > 0, spread, tenth), 0 * ones
    for name, on_scale in (("linear", ~log), ("log", log)):
        if scale := scales.get(name):
            at = centre[on_scale]
            usual[on_scale] = np.exp(np.interp(at, scale["levels"], scale["log_spreads"]))
            level[on_scale] = 2 * (at - scale["middle"]) / scale["range"]
    nearly_agreed = np.where(mean_distance > 0, np.minimum(mean_distance, usual), usual)
    spread = np.where(spread > 0, spread, nearly_agreed)
    slack = np.exp(3 / np.maximum(crowd.counts - 1, 1))
    unit = np.clip(usual, spread / slack, spread * slack)
    width = np.log(unit / usual)
    # On a scale unlike any that was learned from, only the shape of the answers is evidence.
    return Frame(
        answer,
        centre,
        unit,
        yardstick=np.clip(usual, unit / 3, unit * 3),
        level=np.where(np.abs(level) < _STRANGE_LEVEL, level, 0),
        width=np.where(np.abs(width) < _STRANGE_SPREAD, width, 0),
    )
