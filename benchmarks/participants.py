"""How fast participants are served, beside oTree on the same cores in the same run.

    python benchmarks/participants.py [--only versus|rush|growth|bulk] [--otree PYTHON]

All people and answers are simulated, and all traffic stays on loopback. oTree is installed into an
environment of its own unless `--otree` names one. PostgreSQL and Redis must be installed.
"""

from __future__ import annotations

import argparse
import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import numpy as np
import pandas as pd
import psutil
import psycopg
from walking import Tally, Walker, all_at_once, arriving

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent))

from tests.support.services import Postgres, Redis, free_port, running  # noqa: E402
from tests.support.site import Site, eventually  # noqa: E402

OTREE = "otree==6.0.15"
PEOPLE, QUESTIONS = 200, 5
STUDY = """
slug: {slug}
title: Rivers
protocol: resistant
order: by_question
social: {{min_pool: 1}}
questions:
""" + "".join(
    f"- {{{{id: q{n}, text: 'How long is river {n}?', kind: number, unit: km, min: 0, "
    "social: {{answers: [500]}}}}\n"
    for n in range(QUESTIONS)
)


@contextmanager
def crowdlab(environment: dict[str, str], *options: str) -> Iterator[Site]:
    with tempfile.TemporaryDirectory() as folder:
        site = Site(Path(folder), environment)
        try:
            site.load(STUDY.format(slug="rivers"), "--open")
            site.load(STUDY.format(slug="warm-up"), "--open")
            site.start("serve", *options)
            asyncio.run(all_at_once(site.port, "/s/warm-up/", 10))
            if not options:
                eventually(lambda: site.client().get("/readyz").json()["worker"])
                time.sleep(10)  # The workers finish starting, and analyse the warm-up.
            yield site
        finally:
            site.stop()


@contextmanager
def otree(python: Path, environment: dict[str, str]) -> Iterator[tuple[int, str]]:
    """oTree's production server; gives its port and a link for participants."""
    with tempfile.TemporaryDirectory() as scratch:
        project, port = shutil.copytree(HERE / "otree_study", f"{scratch}/study"), free_port()
        path = f"{python.parent}{os.pathsep}{os.environ['PATH']}"
        settings = {**os.environ, **environment, "OTREE_PRODUCTION": "1", "PATH": path}
        there = {"cwd": project, "env": settings}
        subprocess.run(["otree", "resetdb", "--noinput"], check=True, capture_output=True, **there)
        command = ["otree", "prodserver", f"127.0.0.1:{port}"]
        server = subprocess.Popen(command, stdout=subprocess.DEVNULL, **there)

        def new_session(people: int) -> str:
            wanted = {"session_config_name": "two_stage", "num_participants": people}
            with suppress(httpx.TransportError):
                made = httpx.post(f"http://127.0.0.1:{port}/api/sessions", json=wanted, timeout=120)
                return httpx.URL(made.json()["session_wide_url"]).path
            return ""

        try:
            asyncio.run(all_at_once(port, eventually(lambda: new_session(10)), 10))
            yield port, new_session(PEOPLE)
        finally:
            for process in [*psutil.Process(server.pid).children(recursive=True), server]:
                process.kill()
            server.wait()


@contextmanager
def databases() -> Iterator[dict[str, tuple[dict[str, str], dict[str, str]]]]:
    """For each database, the environments of crowdlab and of oTree."""
    with running(Postgres) as postgres, running(Redis) as redis:
        with psycopg.connect(postgres.url, autocommit=True) as connection:
            connection.execute("CREATE DATABASE otree")
        ours = {"DATABASE_URL": postgres.url, "REDIS_URL": redis.url}
        theirs = {"DATABASE_URL": postgres.url.rpartition("/")[0] + "/otree"}
        yield {"SQLite": ({}, {}), "PostgreSQL": (ours, theirs)}


def rate(port: int, link: str) -> tuple[float, str]:
    tally, seconds = asyncio.run(all_at_once(port, link, PEOPLE))
    per_second = len(tally.seconds) / seconds
    return per_second, f"{per_second:.0f} answers a second ({described(tally)})"


def described(tally: Tally) -> str:
    slow = f"95th percentile {1000 * tally.percentile(0.95):.0f} ms"
    errors = f"{len(tally.errors)} errors{''.join(f', such as {e}' for e in tally.errors[:1])}"
    return f"{len(tally.seconds):,} answers, {slow}, slowest {max(tally.seconds):.2f} s, {errors}"


def versus(python: Path, turns: int) -> None:
    """The two take turns, each on a new database, since a machine's speed drifts."""
    ratios: dict[str, list[float]] = {}
    for _ in range(turns):
        with databases() as each:
            for name, (ours, theirs) in each.items():
                with crowdlab(ours) as site:
                    own, text = rate(site.port, "/s/rivers/")
                print(f"{name}: crowdlab {text}", flush=True)
                with otree(python, theirs) as (port, link):
                    other, text = rate(port, link)
                print(f"{name}: oTree {text}", flush=True)
                ratios.setdefault(name, []).append(own / other)
    for name, found in ratios.items():
        spread = f"{min(found):.1f} to {max(found):.1f}"
        print(f"{name}: {np.median(found):.1f} times oTree in the median ({spread})")


def rush() -> None:
    with crowdlab({}) as site:
        tally = asyncio.run(arriving(site.port, "/s/rivers/", 2000, within=60, think=10))
    print(f"2,000 arrive within a minute and think 10 s a page, on SQLite: {described(tally)}")


def growth() -> None:
    """The web server's processor time for an answer; the two studies take turns."""
    with crowdlab({}, "--only", "web") as site:
        site.load(STUDY.format(slug="full"), "--open")
        asyncio.run(all_at_once(site.port, "/s/full/", 1))
        site.run(
            "shell", "--command", f"import runpy; runpy.run_path({str(HERE / 'fill_study.py')!r})"
        )
        spent = {"full": 0.0, "empty": 0.0}
        for turn in range(3):
            site.load(STUDY.format(slug=f"empty-{turn}"), "--open")
            for name, slug in (("full", "full"), ("empty", f"empty-{turn}")):
                spent[name] -= sum(sum(p.cpu_times()[:2]) for p in site.descendants())
                rate(site.port, f"/s/{slug}/")
                spent[name] += sum(sum(p.cpu_times()[:2]) for p in site.descendants())
    print(f"An answer beside a million costs {spent['full'] / spent['empty']:.2f} times as much")


def bulk() -> None:
    seconds: dict[str, list[float]] = {}
    with crowdlab({}, "--only", "web") as site:
        for size in (100_000, 1_000_000):
            slug, rows = f"bulk-{size}", np.arange(size)
            guesses = np.random.default_rng(0).lognormal(6, 0.5, size).round()
            answers = {"question": rows % 100, "participant": rows // 100, "answer": guesses}
            pd.DataFrame(answers).to_csv(site.folder / "answers.csv", index=False)
            for command in (("import", "answers.csv"), ("analyse",), ("export", "--out", "out")):
                took, peak, tally = asyncio.run(
                    beside_participants(site, command[0], slug, *command[1:])
                )
                seconds.setdefault(command[0], []).append(took)
                print(
                    f"{command[0]} {size:,}: {took:.1f} s, {peak} MB; meanwhile {described(tally)}"
                )
    for name, (small, large) in seconds.items():
        print(f"{name}: ten times the answers take {large / small:.1f} times as long")


async def beside_participants(site: Site, *command: str) -> tuple[float, int, Tally]:
    """A command's seconds and peak memory, and how someone who took part meanwhile fared."""
    silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen(
        [*site.program, *command], env=site.environment, cwd=site.folder, **silent
    )
    started, tally = time.perf_counter(), Tally()
    ending = asyncio.create_task(asyncio.to_thread(os.wait4, process.pid, 0))
    ended: list[float] = []
    ending.add_done_callback(lambda _: ended.append(time.perf_counter()))
    while not ending.done():
        await (walker := Walker(site.port, tally, len(tally.seconds))).enrol("/s/rivers/")
        await walker.answer_all(think=0.05)
    _, status, usage = await ending
    assert status == 0, command
    return ended[0] - started, usage.ru_maxrss // 1024, tally


def install_otree(folder: str) -> Path:
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run(
        [f"{folder}/bin/pip", "install", "--quiet", OTREE, "psycopg2-binary"], check=True
    )
    return Path(folder, "bin", "python")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["versus", "rush", "growth", "bulk"], action="append")
    parser.add_argument("--otree", type=Path, help="the Python of an environment that has oTree")
    parser.add_argument("--turns", type=int, default=3, help="how often `versus` runs each")
    arguments = parser.parse_args()
    for name in ("DATABASE_URL", "REDIS_URL"):
        os.environ.pop(name, None)
    with ExitStack() as stack:
        for part in arguments.only or ["versus", "rush", "growth", "bulk"]:
            if part == "versus":
                scratch = stack.enter_context(tempfile.TemporaryDirectory())
                versus(arguments.otree or install_otree(scratch), arguments.turns)
            else:
                {"rush": rush, "growth": growth, "bulk": bulk}[part]()


if __name__ == "__main__":
    main()
