"""The order in which one participant meets a study's pages."""

from __future__ import annotations

import random
from functools import lru_cache
from typing import NamedTuple

from experiments.participation.models import Participant
from experiments.participation.stages import STAGES
from experiments.participation.stages.instructions import Instructions
from experiments.participation.stages.questionnaires import Questionnaire, Screening
from experiments.studies.design import Design


class Slot(NamedTuple):
    """A step to come. Its place in the plan is the step's sequence number."""

    stage: str
    question_id: int | None = None
    round: int = 0


def plan_for(design: Design, participant: Participant) -> tuple[Slot, ...]:
    return _plan(design, participant.seed if design.spec.shuffle_questions else None)


@lru_cache(maxsize=512)
def _plan(design: Design, seed: int | None) -> tuple[Slot, ...]:
    order = list(design.questions)
    if seed is not None:
        # Sorting by random() stays the same across Python versions; shuffle() need not.
        chance = random.Random(seed)
        order.sort(key=lambda _: chance.random())
    slots = [Slot(stage, key) for key in order for stage in design.questions[key].stages]
    if design.spec.order == "private_first":
        slots.sort(key=lambda slot: STAGES[slot.stage].social)
    opening = [Slot(Instructions.name)] if design.spec.instructions else []
    screening = [Slot(Screening.name, round=n) for n in range(len(design.spec.screening))]
    closing = [Slot(Questionnaire.name, round=n) for n in range(len(design.spec.questionnaire))]
    return (*screening, *opening, *slots, *closing)
