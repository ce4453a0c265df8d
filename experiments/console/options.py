"""Options that several of the site's commands take."""

from pathlib import Path

import click

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

team = click.option("--team", help="The team that gets the study. By default, the site's first.")
port = click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)


def say(message: str) -> None:
    """Tell the user something that is not a result."""
    click.echo(message, err=True)
