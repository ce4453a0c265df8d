"""The prediction of what the others will answer."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from experiments.participation.inputs import (
    Input,
    InvalidReply,
    OptionInput,
    PercentInput,
    input_like_answer,
)
from experiments.participation.models import Step
from experiments.participation.stages.base import Reply, Skip, Stage, Turn
from experiments.studies.numbers import show_percentage

# Three times 33% must pass.
SUM_TOLERANCE = 0.0201


class Predict(Stage):
    name = "predict"

    def show(self, turn: Turn, now: datetime) -> dict[str, Any]:
        shown, question = super().show(turn, now), turn.question
        if turn.design.spec.paced or turn.design.spec.time_limit:
            own = turn.participant.steps.filter(question=turn.step.question_id)
            if not own.filter(state=Step.State.ANSWERED).exists():
                raise Skip("no first answer")
        if question.kind == "choice" and question.predict == "share":
            if len(self._all_options(turn)) == 2:
                shown["predicted_option"] = question.positive or question.options[0]
            else:
                shown["every_share"] = True
        return shown

    def inputs(self, turn: Turn) -> list[Input]:
        design, words, shown = turn.design, turn.design.words, turn.step.shown
        if turn.question.kind != "choice":
            label = words["predict_mean"]
            return [input_like_answer(design, turn.question, (), name="predicted", label=label)]
        if "predicted_option" in shown:
            label = words("predict_share", option=shown["predicted_option"])
            return [PercentInput(name="predicted", label=label, hint=words["hint_share"])]
        if "every_share" in shown:
            return [PercentInput(name=f"predicted:{o}", label=o) for o in turn.options]
        label = words["predict_majority"]
        return [OptionInput(name="predicted_option", label=label, options=turn.options)]

    def record(self, turn: Turn, values: Mapping[str, Any]) -> Reply:
        shown = turn.step.shown
        if "every_share" in shown:
            total = sum(values.values())
            if abs(total - 1) > SUM_TOLERANCE:
                typed = show_percentage(round(total, 6), turn.design.spec.language)
                raise InvalidReply(
                    {next(iter(values)): turn.design.words("error_sum", total=typed)}
                )
            # Nobody can pick an option that this condition hides.
            names = [f"predicted:{option}" for option in self._all_options(turn)]
            return Reply(cells={name: round(values.get(name, 0) / total, 12) for name in names})
        cells = {key: shown[key] for key in ("predicted_option",) if key in shown}
        return Reply(str(next(iter(values.values()))), {**values, **cells})

    def _all_options(self, turn: Turn) -> tuple[str, ...]:
        assert turn.step.question_id is not None
        return turn.design.questions[turn.step.question_id].options
