"""Build DataFrames cheaply."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import pandas as pd
from numpy.typing import NDArray


def frame_of(columns: Mapping[str, NDArray[Any]]) -> pd.DataFrame:
    """A DataFrame of arrays of one length, which it neither copies nor scans for a text dtype."""
    index = pd.RangeIndex(len(next(iter(columns.values()))))
    series = {
        name: pd.Series(values, index, dtype=object, copy=False)
        if values.dtype == object
        else values
        for name, values in columns.items()
    }
    return pd.DataFrame(series, index, copy=False)
