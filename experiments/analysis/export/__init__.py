"""A study's data and results as files: all read at one moment, a few thousand rows at a time."""

from __future__ import annotations

import json
import tempfile
import zipfile
from pathlib import Path
from typing import IO, Any, Literal

from aggregation.writing import write_rows
from experiments.analysis.deviations import check_plan
from experiments.analysis.export import codebook
from experiments.analysis.export.tables import Table, tables_of
from experiments.analysis.export.workbook import write_workbook
from experiments.analysis.models import ArchivedStudyFile, Run
from experiments.analysis.parcels import STUDY_FILES
from experiments.analysis.responses import StudyData
from experiments.analysis.results import latest_run
from experiments.studies.database import snapshot
from experiments.studies.models import Study
from experiments.studies.services import study_file

FORMAT = 1
Format = Literal["csv", "xlsx"]
FORMATS: tuple[Format, ...] = ("csv", "xlsx")
WORKBOOK = "export.xlsx"


def export_study(*, study: Study, folder: Path, format: Format = "csv") -> dict[str, Any]:
    """Write the export, replacing an earlier one only once it is whole. Gives `analysis.json`."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".export-") as scratch:
        with snapshot():
            facts = _write_files(StudyData(study), Path(scratch), format)
        for name in _earlier_export(folder):
            (folder / name).unlink(missing_ok=True)
        for file in Path(scratch).iterdir():
            file.replace(folder / file.name)
    return facts


def export_archive(*, study: Study, format: Format = "csv") -> IO[bytes]:
    """The export as a zip file on disk, which goes when it is closed.

    It is whole before the download starts, so a slow reader keeps no snapshot open.
    """
    archive = tempfile.TemporaryFile()  # noqa: SIM115
    with tempfile.TemporaryDirectory() as folder:
        export_study(study=study, folder=Path(folder), format=format)
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bundle:
            for file in sorted(Path(folder).iterdir()):
                bundle.write(file, file.name)
    archive.seek(0)
    return archive


def _earlier_export(folder: Path) -> set[str]:
    """The files of an export that is there already; left in place, they would mix with the new."""
    try:
        if "input_hash" not in json.loads((folder / "analysis.json").read_bytes()):
            return set()
        resources = json.loads((folder / "datapackage.json").read_bytes())["resources"]
        return {Path(resource["path"]).name for resource in resources} | set(STUDY_FILES)
    except (OSError, ValueError, KeyError, TypeError):
        return set()


def _write_files(data: StudyData, folder: Path, format: Format) -> dict[str, Any]:
    run = latest_run(data.study)
    tables = tables_of(data, run)
    tables.append(codebook.as_table(tables))
    if format == "xlsx":
        write_workbook(folder / WORKBOOK, tables)
    else:
        for table in tables:
            _write_csv(folder / f"{table.name}.csv", table)
    _write_study_file(data.study, folder)
    facts = _analysis_facts(data, run)
    _write_json(folder / "analysis.json", facts)
    (folder / "README.md").write_text(codebook.readme(data.study, tables, facts), encoding="utf-8")
    package = codebook.data_package(
        data.study, tables, workbook=WORKBOOK if format == "xlsx" else ""
    )
    _write_json(folder / "datapackage.json", package)
    return facts


def _write_csv(path: Path, table: Table) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        write_rows(stream, [table.header])
        write_rows(stream, table.rows)


def _write_json(path: Path, content: dict[str, Any]) -> None:
    path.write_text(json.dumps(content, indent=2) + "\n")


def _write_study_file(study: Study, folder: Path) -> None:
    if not study.imported:
        name, content = study_file(study)
        (folder / f"study{Path(name).suffix}").write_bytes(content)
    elif archived := ArchivedStudyFile.objects.filter(study=study).first():
        (folder / archived.name).write_bytes(archived.content)


def _analysis_facts(data: StudyData, run: Run | None) -> dict[str, Any]:
    check = check_plan(data.study)
    return {
        "format": FORMAT,
        "study": data.study.slug,
        "title": data.study.title,
        "current": run is not None and run.input_hash == data.input_hash(),
        "simulated": data.simulated,
        "provisional": run.provisional if run else None,
        "analysed_at": run.finished_at.isoformat() if run and run.finished_at else None,
        "input_hash": run.input_hash if run else None,
        "version": run.version if run else None,
        "primary": data.analysis.primary,
        "conditions": [condition.name for condition in data.design.spec.conditions],
        "exclusion": data.design.spec.exclusion.given(),
        "preregistration": check
        and {
            **(data.study.preregistration or {}),
            "finished": check.finished,
            "deviations": check.deviations,
        },
        "settings": run.settings if run else data.analysis.settings().to_dict(),
    }
