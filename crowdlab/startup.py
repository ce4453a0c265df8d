"""Start Django, with a database that is ready for use."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

_MIGRATION_LOCK = 0x63726F7764


def start_django() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "crowdlab.settings")
    django.setup()


def prepare_database() -> None:
    """Create or migrate the database. Commands that start together take turns."""
    with _only_one():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


@contextmanager
def _only_one() -> Iterator[None]:
    if connection.vendor != "postgresql":
        with FileLock(settings.HOME / "migration.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])
