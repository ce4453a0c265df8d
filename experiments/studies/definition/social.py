"""The cue on a revise page: where it comes from and how it is shown."""

from __future__ import annotations

from typing import Literal

from pydantic import Field

from experiments.studies.definition.base import Line, Section

Display = Literal["median", "mean", "geometric_mean", "list", "shares", "none"]
AVERAGES = ("median", "mean", "geometric_mean")


class Social(Section):
    source: Literal["live", "fixed"] = Field(
        default="live",
        title="Source",
        description="Live: the first answers of this study's participants. Fixed: only the "
        "answers that you give for each question, such as a pilot's.",
    )
    show: Display = Field(
        default="median",
        title="Shown as",
        description="One wild answer cannot move the median. Choice questions show shares in "
        "place of an average. None asks again without a cue.",
    )
    min_pool: int = Field(
        default=5,
        ge=1,
        le=2000,
        title="Fewest answers",
        description="With fewer live answers than this, starting answers are added; without any, "
        "the second stage is skipped.",
    )
    max_pool: int = Field(
        default=200,
        ge=1,
        le=2000,
        title="Most answers",
        description="A live cue draws on this many of the latest answers.",
    )
    list_length: int = Field(
        default=12,
        ge=1,
        le=100,
        title="Length of a list",
        description="A list shows at most this many answers.",
    )
    include_self: bool = Field(
        default=False,
        title="Include one's own answer",
        description="Whether a live cue may count the participant's own first answer.",
    )
    wait: int = Field(
        default=0,
        ge=0,
        le=3600,
        title="Wait for the pool (seconds)",
        description="How long a participant waits for enough answers before the second stage is "
        "skipped. Useful in a classroom, where everyone starts together.",
    )
    answers: tuple[Line, ...] = Field(
        default=(),
        max_length=2000,
        title="Given answers",
        description="For one question: the fixed pool, or the starting answers of a live one.",
    )
    origin: Literal["researcher", "pilot", "simulated"] = Field(
        default="researcher",
        title="Origin of the given answers",
        description="Participants are told this truthfully.",
    )
