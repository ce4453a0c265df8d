"""Every phrase of the participants' pages, in each language. A study can override any of them.

The YAML files beside this one map a phrase's key to its text by language. Text may hold
placeholders such as `{count}`.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import yaml

_PLACEHOLDER = re.compile(r"\{(\w+)\}")


@cache
def catalogue() -> dict[str, dict[str, str]]:
    phrases: dict[str, dict[str, str]] = {}
    for file in sorted(Path(__file__).parent.glob("*.yaml")):
        phrases |= yaml.load(file.read_bytes(), Loader=yaml.CBaseLoader)
    return phrases


class Words(dict[str, str]):
    """One study's phrases: `words["next"]`, or `words("progress", step=1, total=9)` to fill one."""

    do_not_call_in_templates = True

    def __init__(self, language: str = "en", overrides: Mapping[str, str] | None = None) -> None:
        base = language.partition("-")[0]
        super().__init__({key: by.get(base, by["en"]) for key, by in catalogue().items()})
        self.update(overrides or {})

    def __call__(self, key: str, /, **values: object) -> str:
        return _PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), self[key])


def placeholders(text: str) -> set[str]:
    return set(_PLACEHOLDER.findall(text))
