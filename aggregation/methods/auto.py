"""The default method."""

from __future__ import annotations

import pkgutil

from aggregation.crowd import Crowd
from aggregation.estimates import Context, Estimates


def auto(crowd: Crowd, context: Context) -> Estimates:
    """The best choice for what the table holds."""
    family = "choices" if crowd.kind == "choice" else "numbers"
    default = pkgutil.resolve_name(f"aggregation.methods.{family}.auto:auto")
    return default(crowd.hiding(), context)
