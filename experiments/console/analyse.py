import click

from experiments.analysis.results import table_frame
from experiments.analysis.runs import analyse_now
from experiments.console.output import FORMATS, print_frame, print_notes, progress
from experiments.studies.services import find_study


@click.command("analyse")
@click.argument("slug")
@click.option("--format", type=click.Choice(FORMATS), default="table", show_default=True)
def command(slug: str, format: str) -> None:
    """Analyse the study SLUG now, with every method that applies, and print the results."""
    with progress() as listener:
        run = analyse_now(study=find_study(slug), progress=listener)
    if run.simulated:
        print_notes(["These answers are simulated."])
    if run.provisional:
        print_notes(["The study is still open, so p-values are provisional."])
    print_frame(table_frame(run), format)
