"""The private answer, given before anything is known of the others."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from experiments.participation.inputs import Input
from experiments.participation.stages.base import Reply, Stage, Turn
from experiments.participation.stages.estimating import details_of, estimate_inputs


class Answer(Stage):
    name = "answer"
    private = True

    def inputs(self, turn: Turn) -> list[Input]:
        label = turn.design.words["your_answer"]
        return estimate_inputs(turn, label, confidence=bool(turn.question.confidence))

    def record(self, turn: Turn, values: Mapping[str, Any]) -> Reply:
        cells = {"answer": values["answer"], **details_of(turn, values)}
        return Reply(str(values["answer"]), cells)
