"""Database connections are kept, so one may have died while it was idle."""

import threading
import time

from django.db import connection

# Django's own health check would add a query to every request of a busy site.
IDLE_SECONDS = 1
_thread = threading.local()


def drop_dead_connection(**details: object) -> None:
    """Call before a request or task: after a restart of PostgreSQL, it then need not fail."""
    now = time.monotonic()
    idle, _thread.used_at = now - getattr(_thread, "used_at", now), now
    if idle > IDLE_SECONDS and connection.connection is not None and not connection.is_usable():
        connection.close()
