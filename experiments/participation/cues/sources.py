"""Which answers a cue is made of."""

from __future__ import annotations

import random
from typing import NamedTuple

from experiments.participation.models import Participant, Pool, Source, Step
from experiments.studies.definition import QuestionSpec


class Item(NamedTuple):
    """One answer: its value, whose it is, and its step unless the researcher gave it."""

    value: str
    origin: str
    step: int | None = None


def gather(question: QuestionSpec, participant: Participant, step: Step, own: str) -> list[Item]:
    """The answers to show, or none if there are too few."""
    social = question.social
    given = [Item(_spelt(question, answer), social.origin) for answer in social.answers]
    live = [] if social.source == "fixed" else _live(question, participant, step)
    live, given = _usable(question, live), _usable(question, given)
    if len(live) >= social.min_pool:
        items = live
    elif given:
        random.Random(f"{participant.seed}:{step.sequence}").shuffle(given)
        items = live + given
    elif participant.source == Source.PREVIEW:
        # The researcher must be able to see this page before anyone has answered.
        items = _usable(question, [Item(own, "example")] * social.min_pool)
    else:
        return []
    return items[: social.list_length] if social.show == "list" else items


def _live(question: QuestionSpec, participant: Participant, step: Step) -> list[Item]:
    """The latest eligible private answers. An index holds just those, so the cost is fixed."""
    social, simulated = question.social, participant.source == Source.SIMULATED
    pool = Step.objects.filter(
        question=step.question_id, pool=Pool.SIMULATED if simulated else Pool.REAL
    )
    latest = pool.order_by("-ended_at", "-id").values_list("value", "participant_id", "pk")
    others = "simulated" if simulated else "others"
    return [
        Item(value, "own" if author == participant.pk else others, pk)
        for value, author, pk in latest[: social.max_pool + 1]
        if social.include_self or author != participant.pk
    ][: social.max_pool]


def _usable(question: QuestionSpec, items: list[Item]) -> list[Item]:
    if question.social.show != "geometric_mean":
        return items
    return [item for item in items if float(item.value) > 0]


def _spelt(question: QuestionSpec, answer: str) -> str:
    return answer if question.kind == "choice" else str(float(answer))
