from pathlib import Path

import click

from experiments.analysis.report_file import report_file
from experiments.analysis.runs import analyse_now
from experiments.console import options
from experiments.console.output import progress
from experiments.studies.services import find_study


@click.command("report")
@click.argument("slug")
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path))
def command(slug: str, out: Path) -> None:
    """Write the report of the study SLUG as one HTML file, analysing first if need be."""
    study = find_study(slug)
    out.parent.mkdir(parents=True, exist_ok=True)
    with progress() as listener:
        page = report_file(analyse_now(study=study, progress=listener), listener)
    out.write_text(page, encoding="utf-8")
    options.say(f"Wrote {out}.")
