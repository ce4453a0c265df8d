"""The site's processes. The supervisor runs each as `python -m crowdlab.processes NAME`."""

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


def worker(queue: str) -> None:
    from crowdlab.celery import app

    # The quick queue has two slots, so that the sweep goes on beside a small analysis.
    slots = int(os.environ.get("CROWDLAB_WORKER_PROCESSES", 1)) if queue == "heavy" else 2
    if not WINDOWS:
        os.nice(10)  # Participants come first.
    options = [f"--pool={'threads' if WINDOWS else 'prefork'}", f"--concurrency={slots}"]
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.start(
        ["--quiet", "worker", f"--queues={queue}", f"--hostname={queue}@%h", *options, *alone]
    )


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
