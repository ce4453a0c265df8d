"""The social information of a revise page: a source of answers, and a display of them."""

from __future__ import annotations

from typing import Any

from experiments.participation.cues.displays import display
from experiments.participation.cues.sources import Item, gather
from experiments.participation.models import Participant, Step
from experiments.studies.design import Design


def cue_for(
    design: Design, participant: Participant, step: Step, own: str
) -> dict[str, Any] | None:
    """The cue exactly as it is to be shown, with its sources; None if there is too little."""
    assert step.question_id is not None
    question = design.questions[step.question_id]
    items = gather(question, participant, step, own)
    if not items:
        return None
    return {
        **display(design, question, [item.value for item in items]),
        "source": _source_name(question.social.source, items),
        "basis": _basis(design, items),
        "steps": [item.step for item in items if item.step],
        "given": [item.value for item in items if not item.step],
    }


def _source_name(source: str, items: list[Item]) -> str:
    return "starting" if source == "live" and any(not item.step for item in items) else source


def _basis(design: Design, items: list[Item]) -> list[str]:
    """Where the answers came from, in the participant's words."""
    origins = [item.origin for item in items]
    return [design.words(f"basis_{o}", count=origins.count(o)) for o in dict.fromkeys(origins)]
