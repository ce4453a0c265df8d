"""Which of a source's answers a cue is made of."""

from __future__ import annotations

import random
from itertools import cycle

from experiments.participation.cues.sources import SOURCES, Item, origin_of_others
from experiments.participation.models import Participant, Source, Step
from experiments.studies.definition import QuestionSpec, Social

FEWEST_STAND_INS = 3


def gather(question: QuestionSpec, participant: Participant, step: Step, own: str) -> list[Item]:
    """The answers to show, or none if there are too few."""
    social, chance = question.social, random.Random(f"{participant.seed}:{step.sequence}")
    script = _scripted(question, participant, chance) if social.scripts else []
    if script and social.scripted_share == 1:
        endless = cycle(script)
        return [next(endless) for _ in range(social.advisers or len(script))]
    found = _usable(question, SOURCES[social.source](question, participant, step))
    given = _usable(question, [Item(_spelt(question, a), social.origin) for a in social.answers])
    if len(found) >= social.min_pool:
        items = _ranked(social, found, chance)
    elif given:
        if social.source != "fixed" or not social.advisers or social.select == "random":
            chance.shuffle(given)
        items = _ranked(social, found, chance) + given
    elif participant.source == Source.PREVIEW:
        # The researcher must be able to see this page before anyone has answered.
        count = social.advisers or max(social.min_pool, FEWEST_STAND_INS)
        items = _usable(question, [Item(own, "example")] * count)
    else:
        return []
    listed = social.show == "list" and social.source != "group"
    items = items[: social.advisers or (social.list_length if listed else None)]
    if not script:
        return items
    endless = cycle(script)
    return [
        next(endless) if chance.random() < social.scripted_share and _is_others(item) else item
        for item in items
    ]


def _ranked(social: Social, items: list[Item], chance: random.Random) -> list[Item]:
    if social.select == "latest":
        return items
    mixed = chance.sample(items, len(items))
    if social.select == "random":
        return mixed
    return sorted(mixed, key=lambda item: -item.cells.get("confidence", -1))


def _scripted(
    question: QuestionSpec, participant: Participant, chance: random.Random
) -> list[Item]:
    origin, answers = origin_of_others(question, participant), question.social.scripted
    items = _usable(question, [Item(_spelt(question, a), origin, scripted=True) for a in answers])
    return chance.sample(items, len(items))


def _is_others(item: Item) -> bool:
    return not item.origin.startswith("own")


def _usable(question: QuestionSpec, items: list[Item]) -> list[Item]:
    if question.distractors:
        # A condition may hide them, and then no cue names one.
        return [item for item in items if item.value in question.options]
    if question.social.show == "geometric_mean":
        return [item for item in items if float(item.value) > 0]
    return items


def _spelt(question: QuestionSpec, answer: str) -> str:
    return answer if question.kind == "choice" else str(float(answer))
