"""How a cue's answers are shown, and the one value that stands for them in the response table."""

from __future__ import annotations

import math
import random
import statistics
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from experiments.participation.cues.sources import Item
from experiments.participation.inputs import show_answer
from experiments.studies.definition import QuestionSpec
from experiments.studies.design import Design
from experiments.studies.numbers import show_percentage

SIGNIFICANT_DIGITS = 4
_AVERAGES: dict[str, Callable[[list[float]], float]] = {
    "median": statistics.median,
    "quartiles": statistics.median,
    "mean": statistics.fmean,
    "geometric_mean": statistics.geometric_mean,
}


def display(design: Design, question: QuestionSpec, answers: Sequence[str]) -> dict[str, Any]:
    show, language = question.social.show, design.spec.language
    cue: dict[str, Any] = {"display": show, "title": design.words[f"cue_{show}"]}
    if question.kind == "choice":
        cue["value"] = _leader(answers)
    else:
        cue["value"] = _summary(question, [float(answer) for answer in answers])
    if show == "shares":
        cue["shares"] = [
            {"option": option, "count": count, "text": show_percentage(share, language)}
            for option in question.options
            for count in [answers.count(option)]
            for share in [round(count / len(answers), 2)]
        ]
    elif show == "list":
        ordered = answers if question.kind == "choice" else sorted(answers, key=float)
        cue["list"] = [show_answer(answer, question, language) for answer in ordered]
    else:
        cue["text"] = show_answer(str(cue["value"]), question, language)
        cue["explanation"] = design.words[f"explain_{show}"]
    if show == "quartiles" and len(answers) > 1:
        low, _, high = statistics.quantiles(map(float, answers), method="inclusive")
        cue["quartiles"] = [rounded(low), rounded(high)]
        cue["quartiles_text"] = _range(design, question, "cue_middle_half", cue["quartiles"])
    return cue | {"count": len(answers)}


def feedback(
    design: Design, question: QuestionSpec, items: Sequence[Item], seed: str
) -> dict[str, Any]:
    """A group's intervals and written reasons, with nothing that tells whose they are."""
    if question.social.source != "group":
        return {}
    shown: dict[str, Any] = {}
    if ranges := [item.cells for item in items if "lower" in item.cells]:
        ends = [rounded(statistics.median(r[end] for r in ranges)) for end in ("lower", "upper")]
        shown |= {"interval": ends, "interval_text": _range(design, question, "cue_interval", ends)}
    if written := [item for item in items if "reason" in item.cells]:
        some = random.Random(seed).sample(written, min(len(written), question.social.list_length))
        some.sort(key=lambda item: item.value if question.kind == "choice" else float(item.value))
        shown["reasons"] = [
            {
                "step": item.step,
                "answer": show_answer(item.value, question, design.spec.language),
                "text": item.cells["reason"],
            }
            for item in some
        ]
    return shown


def _range(design: Design, question: QuestionSpec, phrase: str, ends: Sequence[float]) -> str:
    low, high = (show_answer(str(end), question, design.spec.language) for end in ends)
    return design.words(phrase, low=low, high=high)


def rounded(number: float) -> float:
    """To four significant digits, but never coarser than whole numbers."""
    if number == 0:
        return 0.0
    return round(number, max(0, SIGNIFICANT_DIGITS - 1 - math.floor(math.log10(abs(number)))))


def _summary(question: QuestionSpec, numbers: list[float]) -> float:
    if question.social.show != "list":
        return rounded(_AVERAGES[question.social.show](numbers))
    positive = [number for number in numbers if number > 0]
    if question.scale == "log" and positive:
        return statistics.geometric_mean(positive)
    return statistics.fmean(numbers)


def _leader(answers: Sequence[str]) -> str | None:
    (option, votes), *rest = Counter(answers).most_common(2)
    return None if rest and rest[0][1] == votes else option
