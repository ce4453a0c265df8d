from typing import Any

import click

from aggregation import read_responses
from experiments.analysis.importing import import_answers
from experiments.console import options
from experiments.console.output import print_notes
from experiments.console.reading_options import reading_options
from experiments.studies.changes import COMMAND_LINE
from experiments.studies.teams import first_team


@click.command("import")
@click.argument("slug")
@click.argument("responses")
@reading_options
@click.option("--title", default="", help="The study's title. By default, its slug.")
@options.team
def command(slug: str, responses: str, title: str, team: str | None, **reading: Any) -> None:
    """Store the table RESPONSES, collected elsewhere, as the closed study SLUG."""
    table = read_responses(responses, **reading)
    print_notes(table.notes)
    _, new = import_answers(
        team=first_team(team), slug=slug, table=table, title=title, by=COMMAND_LINE
    )
    size = f"{len(table.responses):,} answers to {len(table.questions):,} questions"
    options.say(f"Imported {size} as {slug}." if new else f"{slug} holds these {size} already.")
