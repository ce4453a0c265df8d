"""The private answer, given before anything is known of the others."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from experiments.participation.inputs import Input, PercentInput, input_like_answer
from experiments.participation.stages.base import Reply, Stage, Turn


class Answer(Stage):
    name = "answer"
    private = True

    def inputs(self, turn: Turn) -> list[Input]:
        words = turn.design.words
        label = words["your_answer"]
        fields = [
            input_like_answer(turn.design, turn.question, turn.options, name="answer", label=label)
        ]
        if turn.question.confidence:
            label, hint = words["confidence"], words["hint_confidence"]
            fields.append(PercentInput(name="confidence", label=label, hint=hint))
        return fields

    def record(self, turn: Turn, values: Mapping[str, Any]) -> Reply:
        return Reply(str(values["answer"]), values)
