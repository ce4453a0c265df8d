from pathlib import Path

import click

from aggregation.errors import InputError
from crowdlab import paths
from crowdlab.backups import back_up, check_backup, holds_data, restore
from crowdlab.startup import prepare_database
from experiments.console import options


@click.command("restore")
@click.argument("file", type=options.EXISTING_FILE)
@click.option("--replace", is_flag=True, help="Replace a site that has data, after backing it up.")
def command(file: Path, replace: bool) -> None:
    """Restore the backup FILE into SQLite or PostgreSQL. Stop the site first."""
    check_backup(file)
    if holds_data():
        if not replace:
            raise InputError("This site has studies or accounts. To replace them, add --replace.")
        back_up(before := paths.new_backup("before-restore", ".zip"))
        options.say(f"What was here is in {before}.")
    restore(file)
    prepare_database()
    options.say(f"Restored {file}.")
