"""The look of every chart: the colours of Okabe and Ito, never the only thing that tells apart."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from matplotlib.axes import Axes

INK = "#1f2933"
MUTED = "#52606d"
GRID = "#e4e7eb"
FONT_SIZE = 9.5


class Look(NamedTuple):
    colour: str
    dashes: Any
    marker: str
    fill: str


ROLES = {
    "answers": Look("#5f7486", "-", "o", "#b9c8d4"),
    "recommended": Look("#0072b2", "-", "D", "#0072b2"),
    "plain": Look("#d55e00", (0, (4, 2)), "s", "#e69f00"),
    "truth": Look("#000000", (0, (1, 1.4)), "*", "#000000"),
    "revised": Look("#009e73", (0, (6, 1.5, 1, 1.5)), "^", "#00785a"),
    "other": Look("#cc79a7", (0, (2, 1)), "v", "#cc79a7"),
    "guide": Look("#7b8794", (0, (1, 2)), "x", "#7b8794"),
}

# XML cannot hold these characters, not even escaped.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def literal(text: str, longest: int = 70) -> str:
    """Text that matplotlib will show as typed, not read as mathematics, cut to fit."""
    text = printable(text)
    if len(text) > longest:
        text = text[: longest - 1] + "…"
    return text.replace("$", r"\$")


def style_axes(axes: Axes) -> None:
    """Quiet axes, so that the data stands out."""
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(MUTED)
    axes.tick_params(colors=MUTED, labelcolor=INK, labelsize=FONT_SIZE, length=3)
    axes.set_axisbelow(True)
