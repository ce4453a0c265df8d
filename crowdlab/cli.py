"""The `crowdlab` command. A subcommand's module loads only when it is used."""

from __future__ import annotations

import pkgutil

import click

# These work on files alone, and never start Django.
FILE_COMMANDS = ("aggregate", "compare", "fit", "plan", "reproduce")


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(FILE_COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name in FILE_COMMANDS:
            return pkgutil.resolve_name(f"experiments.console.{name}:command")
        return None

    def invoke(self, ctx: click.Context) -> object:
        from aggregation.errors import InputError

        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands)
def main() -> None:
    """Run crowd studies, and get the right answer out of the crowd."""
