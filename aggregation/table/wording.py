"""Phrases shared by the notes and messages about a table."""

from __future__ import annotations

import difflib
from collections.abc import Collection, Iterable
from itertools import islice

_LONGEST_QUOTE = 60
_MOST_LISTED = 5


def quoted(text: str) -> str:
    """A user's text, shortened, with control characters spelt out."""
    return repr(text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "...")


def listed(texts: Collection[str]) -> str:
    shown = ", ".join(map(quoted, islice(texts, _MOST_LISTED)))
    more = len(texts) - _MOST_LISTED
    return f"{shown} and {more:,} more" if more > 0 else shown


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence, with a space before it, that offers the nearest known word; or nothing."""
    close = difflib.get_close_matches(word[:_LONGEST_QUOTE].lower(), list(known), n=1)
    return f" Did you mean {close[0]}?" if close else ""
