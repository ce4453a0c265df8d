"""One question, and the rules that it must meet."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from experiments.studies.definition.base import Line, Markdown, Number, Section, as_number
from experiments.studies.definition.problems import Path, Problem, suggestion
from experiments.studies.definition.social import AVERAGES, Social

Protocol = Literal["private", "resistant", "surprisingly_popular", "combined"]
Prediction = Literal["share", "majority"]

PROTOCOLS: dict[Protocol, tuple[str, ...]] = {
    "private": ("answer",),
    "resistant": ("answer", "revise"),
    "surprisingly_popular": ("answer", "predict"),
    "combined": ("answer", "predict", "revise"),
}
PROTOCOL_HELP = (
    "Private: one answer. Resistant: answer, see what others said, revise. Surprisingly popular: "
    "answer, then predict the others. Combined: answer, predict, revise."
)
MOST_ROUNDS = 20
ROUNDS_HELP = "How many times a question is answered, the first included, if its protocol revises."
INTERVAL_HELP = (
    "With each number or probability, ask for a range that holds the truth with this chance in "
    "percent, such as 90."
)
REASONS_HELP = "An optional text with each answer. A group or panel reads them, without names."
ONLY_FOR = {
    "number": ("unit", "min", "max", "scale", "tolerance"),
    "choice": ("options", "shuffle_options", "distractors", "positive", "predict"),
}


class Variant(Section):
    """A question as it is in one condition."""

    condition: Line = Field(title="Condition", description="The name of one of the study's.")
    text: Markdown = Field(default="", title="Question", description="In place of the usual text.")
    social: Social = Field(default=Social(), title="Social information")


class QuestionSpec(Section):
    id: Annotated[Line, StringConstraints(min_length=1, max_length=100)] = Field(
        title="Identifier", description="A short name for results and exports."
    )
    text: Annotated[Markdown, StringConstraints(min_length=1)] = Field(
        title="Question", description="Markdown works: **bold**, *italic*, lists and links."
    )
    kind: Literal["number", "choice", "probability"] = Field(
        title="Kind", description="Participants type a probability as a percentage."
    )
    image: Line = Field(default="", title="Image", description="A PNG, JPEG, GIF or WebP file.")
    image_alt: Line = Field(
        default="",
        title="Description of the image",
        description="Read out to people who cannot see it. Do not give the answer away.",
    )
    unit: Line = Field(default="", title="Unit", description="Shown beside the field, such as km.")
    min: Number | None = Field(default=None, title="Lowest answer", description="Optional.")
    max: Number | None = Field(default=None, title="Highest answer", description="Optional.")
    scale: Literal["linear", "log"] | None = Field(
        default=None,
        title="Scale",
        description="Log suits amounts that people miss by factors. It is the default with a "
        "lowest answer of 0 or more and no highest; otherwise linear is.",
    )
    options: tuple[Annotated[Line, StringConstraints(min_length=1)], ...] = Field(
        default=(), max_length=100, title="Options", description="Two or more."
    )
    shuffle_options: bool = Field(
        default=False,
        title="Shuffle the options",
        description="Each participant gets an order of their own.",
    )
    distractors: tuple[Line, ...] = Field(
        default=(),
        title="Distractors",
        description="Options that nobody who knows would pick. The credible vote discards them.",
    )
    positive: Line = Field(
        default="",
        title="Positive option",
        description="The option that counts as a detection, for quorums and Youden's J.",
    )
    truth: Line = Field(
        default="",
        title="True answer",
        description="Optional, and can be added later. A probability's truth is from 0 to 1.",
    )
    trap: Literal["attention", "knowledge"] | None = Field(
        default=None,
        title="Trap",
        description="Failing an attention trap excludes a participant; a knowledge trap only "
        "informs their skill. Traps look like any question, and are never scored as one.",
    )
    tolerance: Number = Field(
        default=0,
        ge=0,
        title="Tolerance of a trap",
        description="How far a number may be from the truth and still pass.",
    )
    protocol: Protocol | None = Field(default=None, title="Protocol", description=PROTOCOL_HELP)
    predict: Prediction | None = Field(
        default=None,
        title="Prediction",
        description="Ask for the share who will pick each option, or only for the winner.",
    )
    confidence: bool | None = Field(
        default=None, title="Ask for confidence", description="As a percentage, with the answer."
    )
    rounds: int | None = Field(
        default=None, ge=2, le=MOST_ROUNDS, title="Rounds", description=ROUNDS_HELP
    )
    interval: int | None = Field(
        default=None,
        ge=0,
        le=99,
        title="Ask for an interval",
        description=f"{INTERVAL_HELP} 0 asks for none.",
    )
    reasons: bool | None = Field(default=None, title="Ask for reasons", description=REASONS_HELP)
    social: Social = Field(default=Social(), title="Social information")
    variants: tuple[Variant, ...] = Field(default=(), max_length=20, title="In one condition")

    @property
    def stages(self) -> tuple[str, ...]:
        stages = PROTOCOLS[self.protocol or "private"]
        return stages + ("revise",) * ((self.rounds or 2) - 2) if "revise" in stages else stages

    @property
    def shows_cue(self) -> bool:
        return "revise" in self.stages and self.social.show != "none"

    @property
    def bounds(self) -> tuple[float | None, float | None]:
        return (0, 1) if self.kind == "probability" else (self.min, self.max)

    @property
    def default_scale(self) -> Literal["linear", "log"]:
        return "log" if self.min is not None and self.min >= 0 and self.max is None else "linear"

    def is_right(self, answer: str) -> bool:
        """Whether an answer passes this question as a trap."""
        if self.kind == "choice":
            return answer == self.truth
        truth = float(self.truth)
        return abs(float(answer) - truth) <= self.tolerance + 1e-12 * abs(truth)

    def problems(self) -> Iterator[Problem]:
        for kind, keys in ONLY_FOR.items():
            for key in keys:
                if kind != self.kind and getattr(self, key) != type(self).model_fields[key].default:
                    yield Problem((key,), f"Only a {kind} question takes “{key}”.")
        yield from self._choice_problems() if self.kind == "choice" else self._number_problems()
        if self.truth:
            yield from self.answer_problems(("truth",), self.truth)
        elif self.trap:
            yield Problem(("trap",), "A trap needs a truth, or nobody can pass or fail it.")
        yield from self._social_problems(("social",), self.social)
        for index, variant in enumerate(self.variants):
            yield from self._social_problems(("variants", index, "social"), variant.social)

    def _social_problems(self, path: Path, social: Social) -> Iterator[Problem]:
        for key in ("answers", "scripted"):
            for index, answer in enumerate(getattr(social, key)):
                yield from self.answer_problems((*path, key, index), answer)
        unsuited = AVERAGES if self.kind == "choice" else ("shares",)
        if "show" in social.model_fields_set and social.show in unsuited:
            reason = f"A {self.kind} question cannot be shown as “{social.show}”."
            yield Problem((*path, "show"), reason)

    def cue_problems(self) -> Iterator[Problem]:
        """The faults that show only once the study's defaults are filled in."""
        social = self.social
        if not self.shows_cue:
            return
        if social.source == "fixed" and not social.answers:
            yield Problem(("social",), "A fixed pool needs this question's “answers” in “social”.")
        if social.min_pool > social.max_pool:
            yield Problem(("social",), "“min_pool” is above “max_pool”, so no cue could be shown.")
        lowest = self.bounds[0]
        if social.show == "geometric_mean" and (lowest is None or lowest < 0):
            yield Problem(("min",), "A geometric mean as the cue needs a “min” of 0 or more.")

    def _number_problems(self) -> Iterator[Problem]:
        if self.min is not None and self.max is not None and self.min >= self.max:
            yield Problem(("max",), "“max” must be above “min”.")
        if self.scale == "log" and self.min is not None and self.min < 0:
            yield Problem(("scale",), "A log scale needs a “min” of 0 or more.")

    def _choice_problems(self) -> Iterator[Problem]:
        if len(self.options) < 2:
            yield Problem(("options",), "A choice question needs two options or more.")
        for option, count in Counter(option.casefold() for option in self.options).items():
            if count > 1:
                yield Problem(("options",), f"The option “{option}” is listed more than once.")
        for index, option in enumerate(self.distractors):
            yield from self.answer_problems(("distractors", index), option)
        if self.positive:
            yield from self.answer_problems(("positive",), self.positive)
        if self.truth in self.distractors:
            yield Problem(("distractors",), "The truth cannot be a distractor.")
        elif self.distractors and len(set(self.options) - set(self.distractors)) < 2:
            yield Problem(("distractors",), "Two options or more must not be distractors.")

    def answer_problems(self, path: Path, answer: str) -> Iterator[Problem]:
        if self.kind == "choice":
            if self.options and answer not in self.options:
                hint = suggestion(answer, self.options)
                yield Problem(path, f"“{answer}” is not one of the options. {hint}")
            return
        number, (lowest, highest) = as_number(answer), self.bounds
        if number is None:
            yield Problem(path, f"“{answer}” is not a plain number such as 1200 or 0.5.")
        elif self.kind == "probability" and not 0 <= number <= 1:
            yield Problem(path, f"A probability is from 0 to 1 here, not {answer}.")
        elif lowest is not None and number < lowest:
            yield Problem(path, f"{answer} is below the lowest answer allowed, {lowest:g}.")
        elif highest is not None and number > highest:
            yield Problem(path, f"{answer} is above the highest answer allowed, {highest:g}.")
