"""Which estimate a report leads with."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from aggregation.crowd import Flags
from aggregation.diagnostics.panel import Panel, subset
from aggregation.errors import NotApplicable
from aggregation.estimates import Estimates
from aggregation.registry import METHODS
from aggregation.running import merge


@dataclass(frozen=True)
class Lead:
    """The recommended estimates of one panel.

    Attributes:
        primary: The method that was asked for. `auto` answers where it does not apply.
        by_primary: The questions that it answered.
    """

    found: Estimates
    primary: str
    by_primary: Flags

    def method(self, question: int) -> str:
        return self.primary if self.by_primary[question] else "auto"

    @property
    def methods(self) -> list[str]:
        return [self.primary] * bool(self.by_primary.any()) + ["auto"] * (not self.by_primary.all())


def lead_of(panel: Panel, primary: str, *, intervals: bool = True) -> Lead:
    def estimates(name: str) -> Estimates:
        return panel.found.get(name) or panel.run(name, panel.settings.level if intervals else None)

    size = panel.crowd.n_questions
    able = panel.applies(primary) & (panel.kind in METHODS[primary].kinds)
    try:
        parts = [(able, subset(estimates(primary), able))] if able.any() else []
    except NotApplicable:
        if primary == "auto":
            raise
        able, parts = np.zeros(size, dtype=bool), []
    if not able.all():
        parts.append((~able, subset(estimates("auto"), ~able)))
    return Lead(merge(size, parts), primary, able)
