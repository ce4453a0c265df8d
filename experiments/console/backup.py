from pathlib import Path

import click

from crowdlab.backups import back_up
from experiments.console import options


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Write everything, images and accounts included, to one zip FILE. The site may be running."""
    options.say(f"Backed up {back_up(file):,} rows to {file}. It holds secrets: keep it private.")
