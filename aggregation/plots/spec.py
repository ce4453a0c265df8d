"""A chart as JSON: two axes and a list of layers. It is stored with a report and drawn later.

| mark        | its values                                                                 |
|-------------|----------------------------------------------------------------------------|
| `histogram` | `edges`, `y`; `outline` draws it unfilled                                  |
| `bars`      | `x`, one for each category of the y axis; `text` is written after each bar |
| `line`      | `x`, `y`; a band from `lower` to `upper`; `markers`                        |
| `points`    | `x`, `y`; horizontal intervals from `lower` to `upper`                     |
| `rule`      | one `x` or one `y`; an `x` may have a band from `lower` to `upper`         |
| `diagonal`  | none: the line y = x                                                       |
| `heatmap`   | `values`, a row for each y category; `limits`                              |

A layer's `role` (see `style.ROLES`) sets its colour, dashes and marker together.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

VERSION = 1
WIDTH = 5.0
HEIGHT = 3.2
FURTHEST = 1e50
"""No axis reaches further than this: near the largest floats, drawing overflows."""

Spec = dict[str, Any]


def plain(value: Any) -> Any:
    """The value as JSON can hold it: lists for arrays, and None for NaN and infinity."""
    if type(value) is float:
        return value if math.isfinite(value) else None
    if isinstance(value, (np.ndarray, np.generic)):
        if value.dtype.kind in "biu" or (value.dtype.kind == "f" and np.isfinite(value).all()):
            return value.tolist()
        return plain(value.tolist())
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return value


def axis(
    label: str,
    *,
    log: bool = False,
    format: Literal["number", "percent", "count", "time"] = "number",
    limits: Sequence[float | None] | None = None,
    categories: Sequence[str] | None = None,
) -> Spec:
    """An axis. Times are seconds since 1970; a category's value is its position in the list."""
    described: Spec = {"label": label}
    if log:
        described["log"] = True
    if format != "number":
        described["format"] = format
    if limits is not None:
        described["limits"] = plain(limits)
    if categories is not None:
        described["categories"] = list(categories)
    return described


def layer(mark: str, label: str = "", role: str = "answers", **values: Any) -> Spec:
    """One series. It appears in the legend if it has a label."""
    return {"mark": mark, "label": label, "role": role, **plain(values)}


def chart(
    title: str,
    alt: str,
    x: Spec,
    y: Spec,
    layers: Sequence[Spec],
    *,
    note: str = "",
    height: float = HEIGHT,
) -> Spec:
    """A whole chart. `alt` states what it shows to be so; `note` says how to read it."""
    return {
        "version": VERSION,
        "title": title,
        "alt": alt,
        "note": note,
        "height": round(height, 2),
        "x": x,
        "y": y,
        "layers": list(layers),
    }
