"""Questions about the participant. They are no part of the crowd's answers."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from experiments.studies.definition.base import Line, Markdown, Section
from experiments.studies.definition.problems import Problem, suggestion

_Filled = Annotated[Line, StringConstraints(min_length=1)]


class Item(Section):
    id: _Filled = Field(title="Identifier", description="A short name for the export.")
    text: Annotated[Markdown, StringConstraints(min_length=1)] = Field(
        title="Question", description="Markdown works."
    )
    kind: Literal["choice", "scale", "text"] = Field(
        default="choice", title="Kind", description="A choice, a numbered scale, or a short text."
    )
    options: tuple[_Filled, ...] = Field(
        default=(), max_length=300, title="Options", description="For a choice: two or more."
    )
    points: int = Field(
        default=5, ge=2, le=11, title="Points", description="A scale runs from 1 to this."
    )
    low: Line = Field(default="", title="Meaning of 1", description="For a scale.")
    high: Line = Field(default="", title="Meaning of the last point", description="For a scale.")
    optional: bool = Field(
        default=False, title="Optional", description="People may go on without answering."
    )

    @property
    def answers(self) -> tuple[str, ...]:
        """What can be chosen; nothing for a text."""
        scale = tuple(str(point + 1) for point in range(self.points))
        return scale if self.kind == "scale" else self.options

    def problems(self) -> Iterator[Problem]:
        if self.kind == "choice" and not 2 <= len(self.options) == len(set(self.options)):
            yield Problem(("options",), "A choice needs two options or more, all different.")
        if self.kind != "choice" and self.options:
            yield Problem(("options",), "Only a choice takes “options”.")


class ScreeningItem(Item):
    accept: tuple[_Filled, ...] = Field(
        default=(),
        title="Answers that let someone in",
        description="Any other answer ends the study for them. With none, everyone goes on.",
    )

    def admits(self, answer: str) -> bool:
        if self.kind == "text":
            return not self.accept or answer.casefold() in map(str.casefold, self.accept)
        return not self.accept or answer in self.accept

    def problems(self) -> Iterator[Problem]:
        yield from super().problems()
        for answer in self.accept:
            if self.answers and answer not in self.answers:
                hint = suggestion(answer, self.answers)
                yield Problem(("accept",), f"“{answer}” is not a possible answer. {hint}")
        if self.accept and self.optional:
            yield Problem(("optional",), "A question that screens people out cannot be optional.")
