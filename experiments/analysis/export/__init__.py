"""A study's data and results as files, all read at one moment."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from aggregation.result import COLUMNS as RESULT_COLUMNS
from aggregation.writing import write_rows
from experiments.analysis.models import Run
from experiments.analysis.responses import QUESTION_COLUMNS, StudyData
from experiments.analysis.results import latest_run, table_rows
from experiments.studies.database import snapshot
from experiments.studies.models import Study
from experiments.studies.services import study_file

FORMAT = 1


def export_study(*, study: Study, folder: Path) -> dict[str, Any]:
    """Write the export, replacing an earlier one only once it is whole. Gives `analysis.json`."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".export-") as scratch:
        with snapshot():
            facts = _write_files(StudyData(study), Path(scratch))
        for file in Path(scratch).iterdir():
            file.replace(folder / file.name)
    return facts


def _write_files(data: StudyData, folder: Path) -> dict[str, Any]:
    run = latest_run(data.study)
    _write_table(folder / "responses.csv", _response_rows(data))
    _write_table(folder / "questions.csv", [QUESTION_COLUMNS, *data.questions])
    _write_table(folder / "results.csv", table_rows(run, "results") if run else [RESULT_COLUMNS])
    if not data.study.imported:
        name, content = study_file(data.study)
        (folder / f"study{Path(name).suffix}").write_bytes(content)
    facts = _analysis_facts(data, run)
    (folder / "analysis.json").write_text(json.dumps(facts, indent=2) + "\n")
    return facts


def _write_table(path: Path, rows: Iterable[Iterable[Any]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        write_rows(stream, rows)


def _response_rows(data: StudyData) -> Iterator[Iterable[str]]:
    for number, part in enumerate(data.parts()):
        if number == 0:
            yield list(part)
        yield from zip(*part.values(), strict=True)


def _analysis_facts(data: StudyData, run: Run | None) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "study": data.study.slug,
        "current": run is not None and run.input_hash == data.input_hash(),
        "simulated": data.simulated,
        "provisional": run.provisional if run else None,
        "analysed_at": run.finished_at.isoformat() if run and run.finished_at else None,
        "input_hash": run.input_hash if run else None,
        "version": run.version if run else None,
        "settings": run.settings if run else data.analysis.settings().to_dict(),
    }
