"""Enter true answers, at any time and for any study, imported ones included."""

from __future__ import annotations

from collections.abc import Mapping

from django.db import transaction

from experiments.studies.changes import brief
from experiments.studies.definition import InvalidStudy, Problem, QuestionSpec
from experiments.studies.models import Change, Question, Study
from experiments.studies.services import locked


@transaction.atomic
def set_truths(*, study: Study, truths: Mapping[str, str], by: str) -> int:
    """Store truths by question identifier, all or none; empty text clears one. Gives the count."""
    rows = {row.key: row for row in locked(study).questions.filter(key__in=list(truths))}
    problems, changed, log = [], [], []
    for key, typed in truths.items():
        if (row := rows.get(key)) is None:
            problems.append(Problem((key,), "The study has no such question."))
            continue
        before, truth = row.definition.get("truth", ""), typed.strip()
        if truth == before:
            continue
        problems.extend(Problem((key,), reason) for reason in _faults(study, row, truth))
        row.definition = {k: v for k, v in (row.definition | {"truth": truth}).items() if v != ""}
        changed.append(row)
        text = f"{key}: truth changed from {brief(before)} to {brief(truth)}."
        log.append(Change(study=study, by=by, topic="truth", text=text))
    if problems:
        raise InvalidStudy(problems, "The list of truths")
    if changed:
        Question.objects.bulk_update(changed, ["definition"], batch_size=200)
        Change.objects.bulk_create(log)
        study.update()
    return len(changed)


def _faults(study: Study, row: Question, truth: str) -> list[str]:
    if row.definition.get("trap") and study.frozen:
        return ["A trap's truth cannot change once the study has opened."]
    if study.imported:
        # Imported questions need no text, and may have any number of options.
        question = QuestionSpec.model_construct(**row.definition)
        return [problem.reason for problem in question.answer_problems((), truth)] if truth else []
    question = QuestionSpec.model_validate(row.definition).model_copy(update={"truth": truth})
    return [problem.reason for problem in question.problems()]
