"""What would spoil a valid design, found before anyone takes it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from aggregation.registry import find_method
from experiments.studies.definition import QuestionSpec
from experiments.studies.design import Design

_TELLTALE = re.compile(r"\b(trap|attention[ -](check|test)|control question)\b", re.IGNORECASE)
_STAGE_FOR = {"cue": "revise", "revised": "revise", "predicted": "predict"}


@dataclass(frozen=True)
class Finding:
    """A weakness, its remedy, and the questions that have it. A serious one spoils the results."""

    title: str
    advice: str
    questions: Sequence[str] = ()
    serious: bool = True

    def __str__(self) -> str:
        named = ", ".join(self.questions[:5]) + (", …" if len(self.questions) > 5 else "")
        return f"{self.title}{f' ({named})' if named else ''}. {self.advice}"


def review(design: Design) -> list[Finding]:
    checks = (_cues, _order, _traps, _courtesy, _analysis)
    return sorted((f for check in checks for f in check(design)), key=lambda f: not f.serious)


def _where(
    design: Design,
    test: Callable[[QuestionSpec], object],
    title: str,
    advice: str,
    *,
    serious: bool = True,
) -> Iterator[Finding]:
    if affected := [question.id for question in design.questions.values() if test(question)]:
        yield Finding(title, advice, affected, serious)


def _shows_cue(question: QuestionSpec) -> bool:
    return "revise" in question.stages and question.social.show != "none"


def _cues(design: Design) -> Iterator[Finding]:
    capacity = design.spec.capacity or float("inf")

    def needs_pool(q: QuestionSpec) -> bool:
        return _shows_cue(q) and q.social.source == "live" and not q.social.answers

    def never(q: QuestionSpec) -> bool:
        return needs_pool(q) and capacity - (not q.social.include_self) < q.social.min_pool

    yield from _where(
        design,
        never,
        "A cue can never appear",
        "There are too few places to fill its pool. Add places, lower the fewest answers for a "
        "cue, or give starting answers.",
    )
    yield from _where(
        design,
        lambda q: needs_pool(q) and not never(q) and not q.social.wait,
        "The first few participants will see no cue",
        "They skip the second stage until the pool has filled. Give starting answers, or let "
        "people who start together wait for each other.",
        serious=False,
    )
    yield from _where(
        design,
        lambda q: (
            _shows_cue(q)
            and (q.social.source, q.social.show) == ("live", "mean")
            and None in q.bounds
        ),
        "One wild answer can take over the cue",
        "The mean of unbounded answers follows whoever types the largest. Show the median, or set "
        "a lowest and a highest answer.",
    )


def _order(design: Design) -> Iterator[Finding]:
    spec, questions = design.spec, list(design.questions.values())
    earlier = questions if spec.shuffle_questions else questions[:-1]
    if spec.order == "by_question" and len(questions) > 1 and any(map(_shows_cue, earlier)):
        yield Finding(
            "Cues come before later private answers",
            "What people learn from one cue can sway their next first answer. Unless you mean "
            "that, ask all private answers first.",
        )
    if not spec.shuffle_questions and len({q.protocol for q in questions if not q.trap}) > 1:
        yield Finding(
            "Protocol is confounded with order",
            "Each protocol always comes at the same place, so practice or tiredness will look like "
            "its effect. Shuffle the questions if you mean to compare protocols.",
            serious=False,
        )
    fixed = [q for q in questions if q.options and q.truth and not q.shuffle_options]
    if len(fixed) >= 4 and len({q.options.index(q.truth) for q in fixed}) == 1:
        yield Finding(
            "The true option is always in the same place",
            "A habit of picking that place will look like knowledge. Shuffle the options.",
            [question.id for question in fixed],
        )


def _traps(design: Design) -> Iterator[Finding]:
    looks = {(q.protocol, q.confidence) for q in design.questions.values() if not q.trap}
    yield from _where(
        design,
        lambda q: q.trap and looks and (q.protocol, q.confidence) not in looks,
        "A trap gives itself away",
        "No real question goes through the same pages. Give it their protocol and confidence.",
        serious=False,
    )
    yield from _where(
        design,
        lambda q: q.trap and _TELLTALE.search(q.text),
        "A trap gives itself away by its wording",
        "Its text says that it is a check. Word it like the other questions.",
    )
    yield from _where(
        design,
        lambda q: q.trap == "knowledge" and q.kind != "choice" and not q.tolerance,
        "Almost everyone will fail a trap",
        "Only the exact number passes. Give it a tolerance.",
    )


def _courtesy(design: Design) -> Iterator[Finding]:
    if not design.spec.consent:
        yield Finding(
            "The consent page has only the standard sentence",
            "Say who runs the study, how long it takes and what is stored.",
            serious=False,
        )
    yield from _where(
        design,
        lambda q: q.image and not q.image_alt,
        "An image has no description",
        "People who use a screen reader will not know what it shows.",
        serious=False,
    )


def _analysis(design: Design) -> Iterator[Finding]:
    method = find_method(design.spec.analysis.primary)
    stages = {_STAGE_FOR[c] for need in method.needs for c in need.split("|") if c in _STAGE_FOR}
    if design.questions and not any(
        q.kind in method.kinds
        and stages <= set(q.stages)
        and (q.confidence or "confidence" not in method.needs)
        for q in design.questions.values()
    ):
        yield Finding(
            f"The primary method, {method.name}, can answer no question",
            "No question has both a kind and a protocol that it needs.",
        )
