"""The fields that go with an answer in any round: an interval, confidence and a reason."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from experiments.participation.inputs import (
    Input,
    InvalidReply,
    PercentInput,
    TextInput,
    input_like_answer,
)
from experiments.participation.stages.base import Turn
from experiments.studies.numbers import show_percentage

LONGEST_REASON = 400
# In the response table these describe the private answer; each round's own are in its step.
DETAILS = ("lower", "upper", "confidence", "reason")


def estimate_inputs(turn: Turn, label: str, *, confidence: bool) -> list[Input]:
    design, question, words = turn.design, turn.question, turn.design.words
    answer = input_like_answer(design, question, turn.options, name="answer", label=label)
    fields = [answer]
    if question.interval:
        level = show_percentage(question.interval / 100, design.spec.language)
        hint = words("hint_interval", level=level)
        fields.append(replace(answer, name="lower", label=words["lower"], hint=hint))
        fields.append(replace(answer, name="upper", label=words["upper"], hint=""))
    if confidence:
        label, hint = words["confidence"], words["hint_confidence"]
        fields.append(PercentInput(name="confidence", label=label, hint=hint))
    if question.reasons:
        fields.append(
            TextInput(
                name="reason",
                label=words["your_reason"],
                hint=words["hint_reason"] if design.spec.paced else "",
                longest=LONGEST_REASON,
                optional=True,
                lines=3,
            )
        )
    return fields


def details_of(turn: Turn, values: Mapping[str, Any]) -> dict[str, Any]:
    """What was given beside the answer. Raises `InvalidReply` if the interval misses it."""
    if "lower" in values:
        if values["lower"] > values["answer"]:
            raise InvalidReply({"lower": turn.design.words["error_lower"]})
        if values["upper"] < values["answer"]:
            raise InvalidReply({"upper": turn.design.words["error_upper"]})
    return {name: values[name] for name in DETAILS if values.get(name, "") != ""}
