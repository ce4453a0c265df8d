"""Small studies to report on."""

import pandas as pd

from aggregation import Settings, analyse, as_table
from aggregation.report import build_report
from aggregation.simulation import Task, simulate


def report_on(responses, questions=None, settings=None, **options):
    table = as_table(responses, questions)
    settings = settings or Settings(methods=("auto",))
    return build_report(table, analyse(table, settings), settings, **options)


def one_question(answers, kind="number", about=None, **columns):
    people = [f"p{k}" for k in range(len(answers))]
    responses = pd.DataFrame({"question": "q", "participant": people, "answer": answers, **columns})
    return responses, pd.DataFrame([{"question": "q", "kind": kind, **(about or {})}])


def mixed(people=24, each=12):
    """Simulated answers to every kind of question, with everything that a study can collect."""
    tasks = [
        task
        for k in range(each)
        for task in (
            Task(f"n{k}", "number", scale="log"),
            Task(f"c{k}", "choice", options=("yes", "no")),
            Task(f"f{k}", "probability"),
        )
    ]
    responses, questions = simulate(tasks, people, seed=3, protocol="combined", group_size=6)
    responses["excluded"] = responses["participant"].map({"p1": "failed a trap"})
    return responses, questions


def section(report, key):
    return next(each["parts"] for each in report.overview["sections"] if each["key"] == key)


def remarks(card):
    return {remark["topic"]: remark["text"].replace("\xa0", " ") for remark in card["remarks"]}
