"""Store answers that were collected elsewhere as a closed study: all of them, or nothing."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator
from itertools import compress
from typing import Any

import pandas as pd
from django.utils import timezone

from aggregation import InputError, ResponseTable
from experiments.analysis.fields import pack
from experiments.analysis.models import ImportedRows
from experiments.analysis.responses import QUESTION_COLUMNS, ROWS_AT_ONCE, Columns
from experiments.participation.models import Participant, Source
from experiments.studies.changes import log_change
from experiments.studies.database import create_in_batches, short_write
from experiments.studies.definition import validate
from experiments.studies.hiding import hidden_study
from experiments.studies.models import Question, Study, Team
from experiments.studies.services import publish


def import_answers(
    *, team: Team, slug: str, table: ResponseTable, by: str, title: str = ""
) -> tuple[Study, bool]:
    """The imported study, and whether it is new: importing the same table again adds nothing."""
    spec = validate({"slug": slug, "title": title or slug})
    if table.responses.empty:
        raise InputError("The table has no answers.")
    questions = [_definition(row) for row in table.questions.to_dict("records")]
    parts = [pack(part) for part in _parts(table.responses)]
    digest = hashlib.sha256(b"".join([json.dumps(questions).encode(), *parts])).hexdigest()
    if existing := Study.objects.filter(slug=slug).first():
        if (existing.import_digest, existing.team_id) == (digest, team.pk):
            return existing, False
        raise InputError(f"There is a study “{slug}” already, with other data. Use another slug.")
    with hidden_study(team) as study:
        create_in_batches(
            Question(study=study, position=position, key=row.pop("question"), definition=row)
            for position, row in enumerate(questions)
        )
        create_in_batches(_participants(study, table.responses), size=250)
        create_in_batches((ImportedRows(study=study, columns=part) for part in parts), size=10)
        closed = {"state": Study.State.CLOSED, "closed_at": timezone.now()}
        publish(study, spec, import_digest=digest, **closed)
    log_change(study, by=by, topic="study", text=f"Imported {len(table.responses):,} answers.")
    return study, True


def _texts(values: pd.Series) -> list[str]:
    return list(map(str, values.astype(object).where(values.notna(), "").tolist()))


def _parts(responses: pd.DataFrame) -> Iterator[Columns]:
    for start in range(0, len(responses), ROWS_AT_ONCE):
        part = responses.iloc[start : start + ROWS_AT_ONCE]
        yield {str(name): _texts(values) for name, values in part.items()}


def _definition(row: dict[str, Any]) -> dict[str, Any]:
    definition: dict[str, Any] = {}
    for name in QUESTION_COLUMNS:
        value = row.get(name)
        if isinstance(value, tuple | list):
            definition[name] = list(value)
        elif not pd.isna(value):
            definition[name] = float(value) if name in ("min", "max") else str(value)
    return {name: value for name, value in definition.items() if value not in ("", [])}


def _participants(study: Study, responses: pd.DataFrame) -> Iterator[Participant]:
    about = responses.reindex(columns=["participant", "source", "excluded"])
    people = pd.DataFrame({name: _texts(values) for name, values in about.items()})
    # Someone counts as excluded only if none of their rows is left in.
    people = people.sort_values("excluded", kind="stable").drop_duplicates("participant")
    for label, source, excluded in people.sort_index().itertuples(index=False):
        yield Participant(
            study=study,
            label=label,
            source=source if source in (Source.AGENT, Source.SIMULATED) else Source.PERSON,
            state=Participant.State.FINISHED,
            changes=1,
            excluded=excluded,
        )


def remove_imported_rows(study: Study, participant: str) -> None:
    for key in list(study.imported_rows.values_list("pk", flat=True)):
        with short_write():
            part = study.imported_rows.select_for_update().get(pk=key)
            if participant in part.columns["participant"]:
                keep = [label != participant for label in part.columns["participant"]]
                part.columns = {n: list(compress(cells, keep)) for n, cells in part.columns.items()}
                part.save()
