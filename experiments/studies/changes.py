"""A study's log: who changed its truths, exclusions and settings."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from experiments.studies.definition import StudySpec
from experiments.studies.definition.base import Section
from experiments.studies.models import Change, Study

COMMAND_LINE = "the command line"
SCHEDULE = "the schedule"


def log_change(study: Study, *, by: str, topic: str, text: str) -> None:
    Change.objects.create(study=study, by=by, topic=topic, text=text)


def log_differences(study: Study, *, by: str, before: StudySpec, after: StudySpec) -> None:
    entries = [("settings", text) for text in differences(before, after)]
    old = {question.id: question for question in before.questions}
    new = {question.id: question for question in after.questions}
    if list(old) != list(new):
        added, removed = len(new.keys() - old.keys()), len(old.keys() - new.keys())
        counts = f"Added {added} and removed {removed} questions."
        entries.append(("questions", counts if added or removed else "Reordered the questions."))
    for key in (key for key in new if key in old and new[key] != old[key]):
        for text in differences(old[key], new[key]):
            entries.append(("truth" if text.startswith("truth") else "questions", f"{key}: {text}"))
    Change.objects.bulk_create(Change(study=study, by=by, topic=t, text=x) for t, x in entries)


def differences(before: Section, after: Section, prefix: str = "") -> Iterator[str]:
    """A sentence for each setting that differs."""
    for key, new in after:
        old = getattr(before, key)
        if isinstance(new, Section) and isinstance(old, Section):
            yield from differences(old, new, f"{prefix}{key}.")
        elif key != "questions" and new != old:
            yield f"{prefix}{key} changed from {brief(old)} to {brief(new)}."


def brief(value: Any) -> str:
    if value in (None, "", (), {}):
        return "nothing"
    text = ", ".join(map(str, value)) if isinstance(value, tuple) else str(value)
    return f"“{text[:80]}…”" if len(text) > 80 else f"“{text}”"
