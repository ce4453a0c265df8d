"""The Celery app. The queue is only a hint: the sweep restarts whatever it loses."""

import os
import sqlite3
from collections.abc import Iterable
from contextlib import closing, suppress
from typing import Any

from celery import Celery, beat
from celery.signals import setup_logging, task_prerun
from django.conf import settings
from django.db import close_old_connections
from filelock import FileLock

from crowdlab.connections import drop_dead_connection

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "crowdlab.settings")

SWEEP_SECONDS = 1

app = Celery("crowdlab", include=["experiments.analysis.tasks"])
app.conf.update(
    broker_url=settings.REDIS_URL or f"sqla+sqlite:///{settings.BROKER_FILE}",
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    task_default_queue="quick",
    task_ignore_result=True,
    # A killed worker loses what it had fetched, so it fetches no more than it is running.
    task_acks_late=True,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    # Connections are kept between tasks: opening one each second would be most of an idle load.
    CELERY_DB_REUSE_MAX=1000,
    beat_scheduler="crowdlab.celery:Scheduler",
    beat_schedule={
        "sweep": {
            "task": "experiments.analysis.tasks.sweep",
            "schedule": SWEEP_SECONDS,
            "options": {"expires": 10 * SWEEP_SECONDS},
        }
    },
)


class Scheduler(beat.Scheduler):
    """Celery's own keeps a connection that has failed, and may never send again."""

    def apply_async(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super().apply_async(*arguments, **options)
        except beat.SchedulingError:
            self.__dict__.pop("producer", None)
            if broken := self.__dict__.pop("connection", None):
                with suppress(Exception):
                    broken.release()
            raise


def prepare_embedded_broker(queues: Iterable[str]) -> None:
    """Create its tables and queues. Processes that start together would race to do so."""
    with FileLock(f"{settings.BROKER_FILE}.lock"), app.connection_for_write() as connection:
        for name in queues:
            connection.default_channel.queue_declare(name)


@setup_logging.connect
def keep_our_logging(**details: object) -> None:
    """With a receiver here, Celery adds no handlers of its own."""


@task_prerun.connect
def drop_broken_connection(**details: object) -> None:
    close_old_connections()
    drop_dead_connection()


@app.task
def prune_embedded_broker() -> None:
    """The embedded broker only marks the messages that it has delivered."""
    with closing(sqlite3.connect(str(settings.BROKER_FILE), timeout=20)) as broker, broker:
        broker.execute("DELETE FROM kombu_message WHERE NOT visible")


if settings.BROKER_FILE:
    app.conf.broker_transport_options = {"connect_args": {"timeout": 20}}
    app.conf.beat_schedule["prune"] = {"task": prune_embedded_broker.name, "schedule": 60}
else:
    app.conf.broker_transport_options = {"global_keyprefix": settings.REDIS_PREFIX}
