"""The study's instructions, to be read and confirmed."""

from typing import Any

from experiments.participation.stages.base import Stage, Turn
from experiments.studies.markup import to_html


class Instructions(Stage):
    name = "instructions"

    def context(self, turn: Turn) -> dict[str, Any]:
        return {"instructions": to_html(turn.design.spec.instructions)}
