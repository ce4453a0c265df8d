"""The site's processes. The supervisor runs each as `python -m crowdlab.processes NAME`."""

import ipaddress
import logging.config
import os
import signal
import subprocess
import sys
import threading
import warnings

from django.conf import settings

from crowdlab import logs

WINDOWS = sys.platform == "win32"


def web(host: str, port: str) -> None:
    from granian import Granian
    from granian.constants import HTTPModes, Interfaces
    from granian.log import LogLevels

    # Loaded here once, the site is ready in every process that is forked.
    import crowdlab.wsgi  # noqa: F401

    Granian(
        "crowdlab.wsgi:application",
        address=host,
        port=int(port),
        interface=Interfaces.WSGI,
        workers=1 if WINDOWS else settings.WEB_PROCESSES,
        blocking_threads=web_threads(host),
        http=HTTPModes.http1,
        websockets=False,
        respawn_failed_workers=True,
        workers_kill_timeout=2,
        log_level=LogLevels.error,
        log_dictconfig=logs.configuration(),
    ).serve()


def web_threads(host: str) -> int:
    """More than a few only fight over the interpreter, and each needs a database connection.

    But with no proxy in front, a phone that vanishes in mid-request keeps its thread for good.
    """
    in_a_room = not (ipaddress.ip_address(host).is_loopback or settings.BEHIND_PROXY)
    return 64 if in_a_room and "sqlite" in settings.DATABASES["default"]["ENGINE"] else 3


def worker(queue: str) -> None:
    from celery.exceptions import CPendingDeprecationWarning, SecurityWarning
    from celery.signals import worker_process_init

    from crowdlab.celery import app

    # `serve` says once that a public site runs as root; Celery would say it for each queue.
    warnings.simplefilter("ignore", SecurityWarning)
    # A run goes on through a lost broker, as it must; Celery would warn that it does.
    warnings.simplefilter("ignore", CPendingDeprecationWarning)

    # The quick queue has two slots, so that the sweep goes on beside a small analysis.
    slots = settings.WORKER_PROCESSES if queue == "heavy" else 2
    if not WINDOWS:
        # Participants come first.
        niceness = 10 if queue == "heavy" else 4
        worker_process_init.connect(lambda **details: os.nice(niceness), weak=False)
    options = [f"--pool={'threads' if WINDOWS else 'prefork'}", f"--concurrency={slots}"]
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.start(
        ["--quiet", "worker", f"--queues={queue}", f"--hostname={queue}@%h", *options, *alone]
    )


def scheduler() -> None:
    from crowdlab.celery import app

    app.conf.include = []  # It only sends the tasks' names, and need not load the library.
    app.start(["--quiet", "beat"])


def _end_with_supervisor() -> None:
    """The supervisor holds our standard input open; if it is killed, nothing may stay behind."""
    os.read(sys.stdin.fileno(), 1)
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(os.getpid())], capture_output=True)
    else:
        os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=_end_with_supervisor, daemon=True).start()
    logging.config.dictConfig(logs.configuration())
    logging.captureWarnings(True)
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # Django's checks would load every page's code.
    try:
        globals()[sys.argv[1]](*sys.argv[2:])
    except Exception:
        logging.getLogger("crowdlab.processes").exception("The %s process failed.", sys.argv[1])
        sys.exit(1)
