"""How participants arrive, and what they leave with."""

from __future__ import annotations

from pydantic import Field

from experiments.studies.definition.base import Line, Section


class Recruitment(Section):
    completion_code: Line = Field(
        default="",
        title="Completion code",
        description="The same for everyone. By default each participant gets a code of their own.",
    )
