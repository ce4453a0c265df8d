"""Intervals and option probabilities, both set by the errors on held-out questions."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from aggregation.crowd import Crowd, Flags, Floats
from aggregation.methods.choices.tally import tally
from aggregation.methods.neural.examples import Examples
from aggregation.methods.neural.scales import Frame

_STORED_ERRORS = 500
_WIDEST = 100.0


def _reach(crowd: Crowd, frame: Frame, usual_size: float) -> Floats:
    """How errors are expected to scale: with the spread, and up for a crowd smaller than usual."""
    return frame.unit * np.sqrt(1 + usual_size / crowd.counts)


def remember_errors(crowd: Crowd, frame: Frame, errors: Floats) -> dict[str, Any]:
    size = float(np.median(crowd.counts))
    scaled = np.sort(np.minimum(errors / _reach(crowd, frame, size), _WIDEST))
    if len(scaled) > _STORED_ERRORS:
        scaled = np.quantile(scaled, np.arange(1, _STORED_ERRORS + 1) / (_STORED_ERRORS + 1))
    return {"crowd_size": size, "sorted": scaled.tolist()}


def half_widths(errors: dict[str, Any], crowd: Crowd, frame: Frame, level: float) -> Floats:
    """Conformal intervals on the working scale: the ⌈level·(N + 1)⌉th of N held-out errors."""
    past = errors["sorted"]
    rank = math.ceil(level * (len(past) + 1) - 1e-9)
    # Too few errors for so high a level: continue the largest as an exponential tail would.
    beyond = max(1.0, math.log(1 - level) / -math.log(len(past) + 1))
    error = past[max(rank, 1) - 1] if rank <= len(past) else past[-1] * beyond
    return error * _reach(crowd, frame, errors["crowd_size"])


def evidence(crowd: Crowd, examples: Examples, scores: Floats, priced: bool) -> Floats:
    """Questions by options by the columns that are calibrated into probabilities.

    Scores trained on unequal prices lean towards the dearer mistake; the extra columns undo that.
    """
    columns = [scores * examples.offered]
    if priced:
        positive = crowd.questions["positive"].to_numpy()[:, None] == np.arange(crowd.width)
        columns += [examples.terms["base_rate"], examples.terms["votes"], positive * 1.0]
    return np.stack(columns, axis=2)


def rival_evidence(crowd: Crowd, winners: Flags, probabilities: Floats | None) -> Floats:
    """The columns from which a simple method's probabilities are calibrated."""
    stated = np.log(np.nan_to_num(winners * 1.0 if probabilities is None else probabilities) + 1e-6)
    return np.stack([stated / 2, np.log1p(tally(crowd))], axis=2)
