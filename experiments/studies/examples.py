"""The study files that ship with crowdlab: the demo's studies and the admin's templates."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from django.conf import settings

ONE_FOR_EACH_PROTOCOL = ("private", "resistant", "surprisingly-popular", "combined")
_SIMPLEST = (*ONE_FOR_EACH_PROTOCOL, "classroom", "panel")


@dataclass(frozen=True)
class Example:
    """An example file. Its first line is a comment: a name, a colon and what it is for."""

    path: Path
    name: str
    purpose: str


@cache
def examples() -> dict[str, Example]:
    """By their files' names, the simplest first."""
    found = {}
    for path in sorted(settings.EXAMPLES.glob("*.yaml")):
        name, _, purpose = path.read_text("utf-8").partition("\n")[0].lstrip("# ").partition(": ")
        found[path.stem] = Example(path, name, purpose)
    return {key: found[key] for key in (*_SIMPLEST, *found)}
