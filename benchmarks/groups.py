"""How long after a round's last answer a live group moves on.

Starts a real web server in a scratch folder, on SQLite or on the server in DATABASE_URL. Simulated
people arrive at once over HTTP, think for 2 to 10 seconds a page, and reload waiting pages when
the Refresh header says so.
"""

import argparse
import os
import random
import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tests.support.designs import Member, arrive_at_once, group_study
from tests.support.site import installation


def think(person: int, page: int) -> float:
    return random.Random(f"{person}:{page}").uniform(2, 10)


def delays(members: list[Member]) -> list[float]:
    """For each round, from its last answer being sent until every member has the next page."""
    rounds = list(zip(*(member.pages for member in members), strict=True))
    return [
        max(page.seen for page in rounds[number + 1]) - max(page.sent for page in rounds[number])
        for number in range(len(rounds) - 1)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--groups", type=int, nargs="+", default=[1, 5, 20])
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    database = "PostgreSQL" if os.environ.get("DATABASE_URL") else "SQLite"
    print(f"{database}; seconds until the whole group has its next page")
    print("people  rounds  median    95th  longest")
    with tempfile.TemporaryDirectory() as folder, installation(Path(folder)) as site:
        site.start("serve", "--only", "web")
        for run, count in enumerate(options.groups):
            site.load(group_study(f"run-{run}", options.rounds), "--open")
            groups = arrive_at_once(site, f"run-{run}", 12 * count, think=think)
            found = sorted(delay for members in groups.values() for delay in delays(members))
            high = found[round(0.95 * (len(found) - 1))]
            figures = f"{statistics.median(found):6.2f}  {high:6.2f}  {found[-1]:7.2f}"
            print(f"{12 * count:6}  {len(found):6}  {figures}", flush=True)


if __name__ == "__main__":
    main()
