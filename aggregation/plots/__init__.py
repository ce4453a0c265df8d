"""Charts as plain data (see `spec`), and the one place that draws them.

matplotlib loads only when something is drawn, so building a report does not pay for it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from aggregation.plots.data import chart_data
from aggregation.plots.spec import Spec, axis, chart, layer

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["Spec", "axis", "chart", "chart_data", "draw", "figure", "layer"]


def draw(spec: Spec, format: Literal["svg", "png"] = "svg", *, title: bool = False) -> bytes:
    """The chart as an image file. A page or a paper has its own caption, so there is no title."""
    from aggregation.plots import drawing

    return drawing.draw(spec, format, title=title)


def figure(spec: Spec, *, title: bool = True) -> Figure:
    """The chart as a matplotlib figure, to show in a notebook or to change before saving."""
    from aggregation.plots import drawing

    return drawing.figure(spec, title=title)
