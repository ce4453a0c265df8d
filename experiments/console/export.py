from pathlib import Path

import click

from experiments.analysis.export import FORMATS, Format, export_study
from experiments.console import options
from experiments.console.output import print_notes
from experiments.studies.services import find_study


@click.command("export")
@click.argument("slug")
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path))
@click.option("--format", type=click.Choice(FORMATS), default="csv", show_default=True)
def command(slug: str, out: Path, format: Format) -> None:
    """Write the data and the latest results of the study SLUG to a folder. It never analyses."""
    facts = export_study(study=find_study(slug), folder=out, format=format)
    if facts["simulated"]:
        print_notes(["These answers are simulated."])
    if not facts["current"]:
        print_notes([f"The results are not current. Run `crowdlab analyse {slug}` first."])
    options.say(f"Exported {slug} to {out}.")
