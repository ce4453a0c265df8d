"""Get the right answer out of a crowd, even when its average or its majority is wrong."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from aggregation.engine import aggregate, analyse
from aggregation.errors import InputError, NotApplicable
from aggregation.reading import read_responses
from aggregation.registry import METHODS
from aggregation.result import Result
from aggregation.settings import Settings
from aggregation.table import ResponseTable, as_table

if TYPE_CHECKING:
    from aggregation.comparison import compare

__all__ = [
    "METHODS",
    "InputError",
    "NotApplicable",
    "ResponseTable",
    "Result",
    "Settings",
    "aggregate",
    "analyse",
    "as_table",
    "compare",
    "read_responses",
]


def __getattr__(name: str) -> Any:
    # Comparing loads code that aggregating alone has no use for.
    if name == "compare":
        from aggregation.comparison import compare

        return compare
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
