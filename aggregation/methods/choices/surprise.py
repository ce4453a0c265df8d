"""The surprisingly popular answer."""

from __future__ import annotations

import numpy as np

from aggregation.crowd import Crowd
from aggregation.estimates import Context, Estimates
from aggregation.methods.choices.tally import decided, normalised, offered, tally


def surprisingly_popular(crowd: Crowd, context: Context) -> Estimates:
    """The option whose share of the votes most exceeds its mean predicted share."""
    eligible = offered(crowd)
    sums = np.zeros(eligible.shape)
    gave = crowd.has("predicted")
    if gave.any():
        np.add.at(sums, crowd.question[gave], crowd.columns["predicted"][gave])
    named = crowd.has("named_majority") & ~gave
    if named.any():
        question = crowd.question[named]
        np.add.at(sums, question, eligible[question] / (2 * crowd.n_options[question, None]))
        np.add.at(sums, (question, crowd.columns["named_majority"][named]), 0.5)
    excess = normalised(tally(crowd)) - normalised(sums)
    return decided(4 * excess, eligible, crowd.counts)
