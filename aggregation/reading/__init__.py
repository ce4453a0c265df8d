"""Read response and question tables from files."""

from __future__ import annotations

from typing import Any

import pandas as pd

from aggregation.crowd import Kind
from aggregation.table import ResponseTable, as_table


def read_responses(path: Any, questions: Any = None, *, kind: Kind | None = None) -> ResponseTable:
    """Read a response table, and the question table that goes with it."""
    if questions is not None and not isinstance(questions, pd.DataFrame):
        questions = pd.read_csv(questions, dtype=str, na_filter=False)
    return as_table(pd.read_csv(path, dtype=str, na_filter=False), questions, kind=kind)
