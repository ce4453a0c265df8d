"""Keep the web server, the worker and the scheduler running until told to stop."""

from __future__ import annotations

import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

logger = logging.getLogger(__name__)

# Enough for requests under way. An analysis that is cut short is taken up again.
GRACE_SECONDS = 3
LONGEST_PAUSE = 30
STABLE_SECONDS = 10


class Child:
    """One process, in a process group of its own so that its descendants can be ended with it."""

    def __init__(self, arguments: Sequence[str], environment: Mapping[str, str]) -> None:
        self.arguments = arguments
        self.environment = environment
        self.pause = 0.0
        self.restart_at: float | None = None
        self.start()

    def start(self) -> None:
        self.started_at = time.monotonic()
        self.restart_at = None
        self.process = subprocess.Popen(
            # -P: a folder in the user's working directory must not stand in for a package.
            [sys.executable, "-P", "-m", "crowdlab.processes", *self.arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,  # Celery's farewells. Logs go to standard error.
            env={**os.environ, **self.environment},
            # Not a session: Linux would schedule that apart, whatever its priority.
            process_group=0,
        )

    def keep_alive(self) -> None:
        now = time.monotonic()
        if self.restart_at is not None:
            if now >= self.restart_at:
                self.start()
        elif self.process.poll() is not None:
            self.kill()
            crashing = now - self.started_at < STABLE_SECONDS
            self.pause = min(2 * self.pause + 0.5, LONGEST_PAUSE) if crashing else 0
            self.restart_at = now + self.pause
            name, status = self.arguments[0], self.process.returncode
            logger.warning("The %s process ended with status %s; restarting it.", name, status)

    def kill(self) -> None:
        if sys.platform == "win32":
            self.process.kill()
        elif self.restart_at is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
        # Leaving the context closes the child's input and waits for it.
        with self.process:
            pass


def supervise(
    commands: Sequence[Sequence[str]], environment: Mapping[str, str], announce: Callable[[], bool]
) -> None:
    """Run the processes until a signal arrives, calling `announce` until it returns true."""
    stop_signals: list[int] = []
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        # Under nohup, a closed terminal is no reason to stop.
        if number and not (name == "SIGHUP" and signal.getsignal(number) is signal.SIG_IGN):
            signal.signal(number, lambda received, frame: stop_signals.append(received))
    children = [Child(arguments, environment) for arguments in commands]
    announced = False
    try:
        while not stop_signals:
            for child in children:
                child.keep_alive()
            announced = announced or announce()
            time.sleep(0.2)
    finally:
        _stop(children)


def _stop(children: Sequence[Child]) -> None:
    for child in children:
        child.process.terminate()
    deadline = time.monotonic() + GRACE_SECONDS
    for child in children:
        with suppress(subprocess.TimeoutExpired):
            child.process.wait(max(0, deadline - time.monotonic()))
        child.kill()
