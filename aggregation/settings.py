"""What to run and how: the content of `analysis.json` and of a study's analysis settings."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from aggregation.crowd import Stage


@dataclass(frozen=True)
class Settings:
    """Everything besides the table that a result depends on.

    Attributes:
        methods: The methods to run; empty for every one that applies.
        options: Each method's options, by its name.
        slow: Whether "every one" includes the slow methods.
    """

    methods: tuple[str, ...] = ()
    options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    stage: Stage = "private"
    cost: str | None = None
    level: float = 0.9
    seed: int = 0
    slow: bool = True
