"""The threat-detection setting of Laan, Madirolas and de Polavieja (2017), §4.1."""

from __future__ import annotations

import pandas as pd

from aggregation.simulation.tables import Simulated, simulate
from aggregation.simulation.tasks import Task
from aggregation.simulation.traits import Traits


def simulate_detection(
    cases: int, people: int, *, false_alarm: float, hit: float, seed: int = 0
) -> Simulated:
    """Cases of which half hold a `threat` and half are `safe`, judged independently by each person.

    It is the usual model with a lure that nobody withstands, so the informed share is the chance
    of being right: `hit` for a threat, and 1 − `false_alarm` otherwise.
    """
    halves = []
    for truth, right in ("threat", hit), ("safe", 1 - false_alarm):
        options = ("threat", "safe")
        tasks = [Task(f"{truth}{k + 1}", "choice", truth, options) for k in range(cases // 2)]
        traits = Traits(informed=right, consistency=0, misleading=1, pull=1)
        halves.append(simulate(tasks, people, traits, seed=seed))
    responses, questions = (pd.concat(t, ignore_index=True) for t in zip(*halves, strict=True))
    return Simulated(responses, questions.assign(positive="threat"))
