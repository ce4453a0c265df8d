"""From a table and settings to a result."""

from __future__ import annotations

from typing import Any

from aggregation.crowd import Stage
from aggregation.errors import NotApplicable
from aggregation.estimates import Context, Progress, ignore_progress
from aggregation.registry import METHODS, find_method
from aggregation.result import Part, Result
from aggregation.running import answerable, run
from aggregation.settings import Settings
from aggregation.table import as_table


def aggregate(
    table: Any,
    method: str = "auto",
    *,
    questions: Any = None,
    stage: Stage = "private",
    cost: str | None = None,
    level: float = 0.9,
    seed: int = 0,
    progress: Progress = ignore_progress,
    **options: Any,
) -> Result:
    """The crowd's answer to each question, by one method."""
    found = find_method(method)
    table = as_table(table, questions, kind=found.kinds[0] if len(found.kinds) == 1 else None)
    settings = Settings((found.name,), {found.name: options}, stage, cost, level, seed)
    return analyse(table, settings, progress=progress)


def analyse(
    table: Any, settings: Settings | None = None, *, progress: Progress = ignore_progress
) -> Result:
    """Run the methods that the settings name, or every one that applies."""
    table, settings = as_table(table), settings or Settings()
    context = Context(settings.seed, settings.cost, settings.level, progress)
    every = [name for name, method in METHODS.items() if settings.slow or not method.slow]
    parts = []
    for kind in table.kinds:
        crowd = table.crowd(kind).at(settings.stage)
        for method in map(find_method, settings.methods or every):
            if kind not in method.kinds or not (able := answerable(method, crowd)).any():
                continue
            try:
                found = run(method, crowd, context, settings.options.get(method.name))
            except (NotApplicable, ImportError, AttributeError):
                if settings.methods:
                    raise
                continue
            shown = (able | bool(settings.methods)) & ~crowd.questions["trap"].to_numpy()
            parts.append(Part(method.name, crowd, found, shown))
    if not parts and settings.methods:
        raise NotApplicable(f"{settings.methods[0]} applies to none of these questions.")
    return Result(parts, table.question_ids, table.notes)
