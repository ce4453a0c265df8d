"""The default for choices when no truths are known."""

from __future__ import annotations

from aggregation.crowd import Crowd
from aggregation.estimates import Context, Estimates
from aggregation.methods.choices.surprise import surprisingly_popular
from aggregation.methods.choices.votes import majority


def auto(crowd: Crowd, context: Context) -> Estimates:
    """The surprisingly popular answer where people predicted each other, else the majority."""
    if (crowd.has("predicted") | crowd.has("named_majority")).any():
        found = surprisingly_popular(crowd, context)
        found.add_note("Used the surprisingly popular answer, as people predicted each other.")
        return found
    found = majority(crowd, context)
    found.add_note("Used the majority.")
    return found
