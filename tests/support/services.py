"""Throwaway PostgreSQL and Redis servers on loopback.

`python -m tests.support.services COMMAND...` runs a command with DATABASE_URL and REDIS_URL set.
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def postgres_program(name):
    installed = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return str(installed[-1]) if installed else shutil.which(name)


class Postgres:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url = f"postgres://crowdlab@127.0.0.1:{self.port}/postgres"
        # PostgreSQL refuses to run as root.
        self.user = "postgres" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(folder, self.user)
        self._run("initdb", "--username=crowdlab", "--auth=trust", "--encoding=UTF8", "--no-sync")

    def start(self):
        options = f"-p {self.port} -k {self.folder} -c listen_addresses=127.0.0.1"
        self._run("pg_ctl", "start", "--wait", f"--log={self.folder}/log", "-o", options)

    def stop(self):
        """At once and without a checkpoint, as in a crash."""
        if Path(self.folder, "data", "postmaster.pid").exists():
            self._run("pg_ctl", "stop", "--mode=immediate")

    def _run(self, program, *arguments):
        command = [postgres_program(program), "-D", f"{self.folder}/data", *arguments]
        subprocess.run(command, user=self.user, cwd="/", check=True, stdout=subprocess.DEVNULL)


class Redis:
    """It saves nothing, so stopping it empties it."""

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)
        while self.process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.05)
        raise RuntimeError("Redis did not start.")

    def stop(self):
        self.process.kill()
        self.process.wait()


def are_installed():
    return bool(postgres_program("initdb") and shutil.which("redis-server"))


@contextmanager
def running(kind):
    with tempfile.TemporaryDirectory(prefix="crowdlab-") as folder:
        server = kind(folder)
        server.start()
        try:
            yield server
        finally:
            server.stop()


if __name__ == "__main__":
    with running(Postgres) as database, running(Redis) as queue:
        environment = {**os.environ, "DATABASE_URL": database.url, "REDIS_URL": queue.url}
        sys.exit(subprocess.call(sys.argv[1:], env=environment))
