"""How far each person moved towards the cue (Madirolas and de Polavieja 2015)."""

from __future__ import annotations

import numpy as np
import pandas as pd

from aggregation.crowd import Crowd, Flags, Floats
from aggregation.methods.numbers.finishing import on_log_scale
from aggregation.methods.numbers.grouped import Grouped, ratio
from aggregation.methods.numbers.permutation import SMALLEST_SUBGROUP
from aggregation.methods.numbers.scales import off_scale, on_scale


def social_weights(crowd: Crowd, log: Flags | None = None) -> Floats:
    """Each answer's w = (revised − answer)/(cue − answer): 0 kept it, 1 adopted the cue.

    Logarithms are taken first for the questions marked in `log`, by default those on a log scale.
    The weight is NaN where it is unknown: no cue or revision, a cue equal to the answer, or a value
    with no logarithm.

    >>> crowd = crowd_of([10, 10, 1000], log=True, cue=1000, revised=[10, 100, 900])
    >>> social_weights(crowd).tolist()
    [0.0, 0.5, nan]
    """
    missing = np.full(len(crowd.answer), np.nan)
    answer, cue, revised = (
        on_scale(crowd, values, log) / 2
        for values in (crowd.answer, *(crowd.columns.get(c, missing) for c in ("cue", "revised")))
    )
    with np.errstate(over="ignore"):
        weights = np.clip(ratio(revised - answer, cue - answer), -1e100, 1e100)
    # Rounding keeps equal weights equal, whatever the arithmetic did to their last digits.
    return np.where(np.abs(weights) < 1e-9, weights, weights.round(10)) + 0.0


def subgroup_curve(crowd: Crowd, question: int) -> pd.DataFrame:
    """The estimate of the k most resistant people on one question (a code), for each possible k.

    Columns: `size` (k), `cutoff` (their largest |w|), `estimate` (the mean of their first answers,
    geometric on a log scale) and `score` (√k·|their mean − the mean of all ranked|). The last row
    is everyone with a known weight. The curve is empty if fewer than five have one.

    >>> crowd = crowd_of([9, 9, 9, 9, 9, 3], cue=1, revised=[9, 9, 9, 9, 9, 2])
    >>> subgroup_curve(crowd, 0)[["size", "cutoff", "estimate"]].to_numpy().tolist()
    [[5.0, 0.0, 9.0], [6.0, 0.5, 8.0]]
    """
    asked = crowd.rows(crowd.question == question)
    moved = np.abs(social_weights(asked))
    order = np.argsort(moved)[: np.count_nonzero(~np.isnan(moved))]
    moved, values = moved[order], on_scale(asked, asked.answer)[order]
    size = np.arange(1, len(values) + 1)
    unit = Grouped(np.zeros_like(size), 1).unit(values)
    means = np.cumsum(values / unit) / size * unit
    curve = pd.DataFrame(
        {
            "size": size,
            "cutoff": moved,
            "estimate": off_scale(means, on_log_scale(crowd)[question]),
            "score": np.sqrt(size) * np.abs(means - means[-1:]),
        }
    )
    ends = (size >= SMALLEST_SUBGROUP) & (np.diff(moved, append=np.inf) > 0)
    return curve[ends].reset_index(drop=True)
