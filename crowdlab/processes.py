"""The site's three processes. The supervisor runs each as `python -m crowdlab.processes NAME`."""

import os
import signal
import sys
import threading

import psutil

WINDOWS = sys.platform == "win32"


def web(host: str, port: str) -> None:
    from granian import Granian
    from granian.constants import Interfaces
    from granian.log import LogLevels

    Granian(
        "crowdlab.wsgi:application",
        address=host,
        port=int(port),
        interface=Interfaces.WSGI,
        workers=1 if WINDOWS else int(os.environ.get("CROWDLAB_WEB_PROCESSES", 2)),
        # More threads only fight over the interpreter, and the slowest requests starve.
        blocking_threads=3,
        websockets=False,
        respawn_failed_workers=True,
        workers_kill_timeout=5,
        log_level=LogLevels.error,
    ).serve()


def worker() -> None:
    from crowdlab.celery import app

    # Two at least, so that the sweep goes on during a long analysis.
    slots = max(2, int(os.environ.get("CROWDLAB_WORKER_PROCESSES", 2)))
    pool = "threads" if WINDOWS else "prefork"
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.start(["--quiet", "worker", f"--pool={pool}", f"--concurrency={slots}", *alone])


def scheduler() -> None:
    from crowdlab.celery import app

    app.start(["--quiet", "beat"])


def _end_with_supervisor() -> None:
    """The supervisor holds our standard input open; if it is killed, nothing may stay behind."""
    os.read(sys.stdin.fileno(), 1)
    for child in psutil.Process().children(recursive=True):
        child.kill()
    os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))


if __name__ == "__main__":
    threading.Thread(target=_end_with_supervisor, daemon=True).start()
    globals()[sys.argv[1]](*sys.argv[2:])
