"""A deadline in a participant's words."""

from __future__ import annotations

import math
from datetime import datetime
from zoneinfo import ZoneInfo

from babel.dates import format_datetime, format_timedelta
from django.utils import timezone

from experiments.studies.design import Design


def seconds_until(deadline: datetime) -> int:
    return max(1, math.ceil((deadline - timezone.now()).total_seconds()))


def time_values(design: Design, deadline: datetime) -> dict[str, str]:
    """For a phrase: `date` in a Delphi panel, and otherwise the time that is `left`."""
    spec = design.spec
    locale = spec.language.replace("-", "_")
    if spec.delphi:
        pattern, zone = "d MMMM y, HH:mm", ZoneInfo(spec.time_zone)
        return {"date": f"{format_datetime(deadline, pattern, zone, locale)} ({spec.time_zone})"}
    return {"left": format_timedelta(seconds_until(deadline), threshold=3, locale=locale)}
