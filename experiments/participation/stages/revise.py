"""The second answer, given after social information."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from experiments.participation.cues import cue_for
from experiments.participation.inputs import Input, input_like_answer, show_answer
from experiments.participation.models import Step
from experiments.participation.stages.answer import Answer
from experiments.participation.stages.base import Reply, Skip, Stage, Turn, Wait


class Revise(Stage):
    name = "revise"
    social = True

    def show(self, turn: Turn, now: datetime) -> dict[str, Any]:
        design, participant, question = turn.design, turn.participant, turn.question
        first = Step.objects.values_list("value", flat=True).get(
            participant=participant, question=turn.step.question_id, stage=Answer.name
        )
        shown = super().show(turn, now)
        shown["first"] = show_answer(first, question, design.spec.language)
        if question.social.show == "none":
            return shown
        if cue := cue_for(design, participant, turn.step, first):
            return shown | {"cue": cue}
        if now < participant.active_at + timedelta(seconds=question.social.wait):
            raise Wait("wait_for_pool")
        raise Skip("too few answers for a cue")

    def inputs(self, turn: Turn) -> list[Input]:
        label = turn.design.words["your_second_answer"]
        return [
            input_like_answer(turn.design, turn.question, turn.options, name="answer", label=label)
        ]

    def record(self, turn: Turn, values: Mapping[str, Any]) -> Reply:
        cells = {"revised": values["answer"]}
        if cue := turn.step.shown.get("cue"):
            cells |= {"cue": cue["value"], "cue_source": cue["source"]}
        return Reply(str(values["answer"]), cells)
