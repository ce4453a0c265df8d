"""The order in which one participant meets a study's pages, and the condition of each."""

from __future__ import annotations

import random
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from experiments.participation.balance import shuffled
from experiments.participation.models import Participant
from experiments.participation.stages import STAGES
from experiments.participation.stages.compare import Compare
from experiments.participation.stages.instructions import Instructions
from experiments.participation.stages.questionnaires import Questionnaire, Screening
from experiments.studies.design import Design


class Slot(NamedTuple):
    """A step to come. Its place in the plan is the step's sequence number."""

    stage: str
    question_id: int | None = None
    round: int = 0
    condition: str = ""


def plan_for(design: Design, participant: Participant) -> tuple[Slot, ...]:
    spec = design.spec
    own = None if participant.questions is None else tuple(participant.questions)
    # A live group's members all have the order that their group drew.
    seed = participant.seed if spec.shuffle_questions and not spec.groups else None
    return _plan(design, participant.arm, own, seed)


def question_slots(design: Design, arm: int) -> list[Slot]:
    return [slot for slot in _plan(design, arm, None, None) if slot.question_id]


def opening(design: Design) -> list[Slot]:
    """The pages before the first question."""
    screening = [Slot(Screening.name, round=n) for n in range(len(design.spec.screening))]
    return [*screening, Slot(Instructions.name)] if design.spec.instructions else screening


def condition_of(design: Design, arm: int, question_id: int) -> str:
    if not (conditions := design.spec.conditions):
        return ""
    if design.spec.assignment.between == "questions":
        arm += _offsets(design)[question_id]
    return conditions[arm % len(conditions)].name


@lru_cache(maxsize=64)
def _offsets(design: Design) -> dict[int, int]:
    """Each question's condition in arm 0, in random blocks. The other arms rotate them."""
    count = len(design.spec.conditions)
    order = sorted(design.questions, key=lambda key: bool(design.questions[key].trap))
    return {
        key: shuffled(count, f"{design.seed}:questions:{place // count}")[place % count]
        for place, key in enumerate(order)
    }


@lru_cache(maxsize=512)
def _plan(
    design: Design, arm: int, questions: tuple[int, ...] | None, seed: int | None
) -> tuple[Slot, ...]:
    spec, order = design.spec, list(design.questions if questions is None else questions)
    if seed is not None:
        # Sorting by random() stays the same across Python versions; shuffle() need not.
        chance = random.Random(seed)
        order.sort(key=lambda _: chance.random())
    slots = [slot for key in order for slot in _slots(design, key, condition_of(design, arm, key))]
    if spec.delphi:
        slots.sort(key=lambda slot: slot.round)
    elif spec.order == "private_first":
        slots.sort(key=lambda slot: STAGES[slot.stage].social)
    votes = [Slot(Compare.name, round=n) for n in range(spec.wiki.votes if spec.wiki else 0)]
    closing = [Slot(Questionnaire.name, round=n) for n in range(len(spec.questionnaire))]
    return (*opening(design), *slots, *votes, *closing)


def _slots(design: Design, key: int, condition: str) -> Iterator[Slot]:
    """A question's pages. Round 0 is the private one, and each revision is a round of its own."""
    number = 0
    for stage in design.question(key, condition).stages:
        number += STAGES[stage].social
        yield Slot(stage, key, number, condition)
