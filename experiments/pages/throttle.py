"""A limit on enrolments, far above what a lecture hall behind one address needs."""

from __future__ import annotations

import time

from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest

ENROLMENTS_A_MINUTE = 3000


def enrols_too_often(request: HttpRequest) -> bool:
    """Counted by each web process, in its memory alone, and forgotten after a minute."""
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.BEHIND_PROXY else ""
    # Only the last entry comes from our own proxy.
    address = forwarded.rpartition(",")[2].strip() or request.META.get("REMOTE_ADDR")
    key = f"enrolments:{hash(address)}:{time.time() // 60:.0f}"
    cache.add(key, 0, timeout=120)
    return cache.incr(key) > ENROLMENTS_A_MINUTE
