"""The cue on a revise page: where it comes from and how it is shown."""

from __future__ import annotations

from typing import Literal

from pydantic import Field

from experiments.studies.definition.base import Line, Section

Display = Literal["median", "mean", "geometric_mean", "quartiles", "list", "shares", "none"]
AVERAGES = ("median", "mean", "geometric_mean", "quartiles")


class Social(Section):
    source: Literal["live", "fixed", "group", "chain"] = Field(
        default="live",
        title="Source",
        description="Live: the first answers of this study's participants; in a study with groups "
        "or chains it means the same as those. Group: the last round of one's group, or of one's "
        "neighbours in it. Chain: the final answers of those before one in the chain. Fixed: only "
        "the answers that you give for each question, such as a pilot's.",
    )
    advisers: int | None = Field(
        default=None,
        ge=1,
        le=100,
        title="Advisers",
        description="The cue is made of this many answers. By default, of all in the source.",
    )
    select: Literal["latest", "random", "confident"] = Field(
        default="latest",
        title="Choice of advisers",
        description="The latest answers, some at random, or those given with most confidence.",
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
        "the second stage is skipped. Unless you set it, it is 1 in a group or a chain, and "
        "otherwise the number of advisers if there is one.",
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
        description="A list shows at most this many answers, unless it is of advisers or of a "
        "group. It also limits the written reasons on a page.",
    )
    include_self: bool = Field(
        default=False,
        title="Include one's own answer",
        description="Whether a live cue may count the participant's own first answer.",
    )
    across_conditions: bool = Field(
        default=False,
        title="Draw on all conditions",
        description="By default a live cue holds only answers given in the same condition.",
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
    scripted: tuple[Line, ...] = Field(
        default=(),
        max_length=2000,
        title="Scripted answers",
        description="For one question: answers shown as if participants had given them. The data "
        "flag them, and the study needs a debriefing.",
    )
    scripted_share: float = Field(
        default=1,
        ge=0,
        le=1,
        title="Share of scripted answers",
        description="The chance that each answer in a cue is a scripted one, from 0 to 1.",
    )

    @property
    def scripts(self) -> bool:
        return bool(self.scripted and self.scripted_share)
