"""Results for each condition alone, and the conditions compared."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from aggregation.crowd import STAGES, Crowd, Floats
from aggregation.engine import analyse
from aggregation.errors import InputError, NotApplicable
from aggregation.estimates import Progress, ignore_progress
from aggregation.outcomes import outcomes
from aggregation.result import COLUMNS as RESULT_COLUMNS
from aggregation.settings import Settings
from aggregation.table import ResponseTable, as_table

MOST_CONDITIONS = 20
SPLIT_COLUMNS = ["condition", "stage", *RESULT_COLUMNS]
COMPARISON_COLUMNS = [
    "kind", "measure", "condition", "baseline", "mean", "baseline_mean", "difference", "lower",
    "upper", "p_value", "unit", "units", "baseline_units", "questions",
]  # fmt: skip


def conditions_of(table: ResponseTable, order: Sequence[str] = ()) -> list[str]:
    """The conditions that have answers: those in `order` first, then the rest by name."""
    if not any("condition" in table.crowd(kind).columns for kind in table.kinds):
        return []
    found = set(_counted(table)["condition"].dropna())
    return [*(name for name in order if name in found), *sorted(found - set(order))]


def results_by_condition(
    table: ResponseTable | pd.DataFrame,
    settings: Settings | None = None,
    *,
    order: Sequence[str] = (),
    progress: Progress = ignore_progress,
) -> pd.DataFrame:
    """The results of `analyse` on each condition's answers alone, at each stage that it has."""
    table, settings = as_table(table), settings or Settings(("auto",))
    names, responses, questions = _checked(table, order), table.responses, _settled(table)
    frames = []
    for done, name in enumerate(names):
        progress("Analysing each condition", done / len(names))
        own = responses[responses["condition"] == name]
        part = as_table(own, questions[questions["question"].isin(own["question"])])
        for stage in STAGES:
            if stage == "private" or (stage in own and own[stage].notna().any()):
                with suppress(NotApplicable):
                    found = analyse(part, replace(settings, stage=stage)).estimates
                    frames.append(found.assign(condition=name, stage=stage)[SPLIT_COLUMNS])
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=SPLIT_COLUMNS)


def compare_conditions(
    table: ResponseTable | pd.DataFrame, *, order: Sequence[str] = (), level: float = 0.9
) -> pd.DataFrame:
    """Each pair of conditions on each measure in `aggregation.outcomes.MEASURES` that applies.

    A difference is taken question by question and then averaged, so hard questions favour no
    condition. Its standard error is clustered by unit, the group where there are groups and else
    the person, which suits conditions between units and within them alike. With one question and
    one condition a unit, it is Welch's. Student's t gives the interval and the p-value, and Holm's
    method corrects the p-values of each measure.

    Examples:
        >>> answers = pd.DataFrame({
        ...     "question": "rain", "participant": list("abcdef"), "condition": list("xxxyyy"),
        ...     "answer": [0.1, 0.2, 0.3, 0.5, 0.6, 0.7],
        ... })
        >>> kinds = pd.DataFrame({"question": ["rain"], "kind": "probability"})
        >>> found = compare_conditions(as_table(answers, kinds))
        >>> found[["difference", "p_value"]].round(3).to_numpy().tolist()
        [[0.4, 0.008]]
    """
    table = as_table(table)
    names, rows = _checked(table, order), []
    for kind, crowd in _comparable(table) if len(names) > 1 else ():
        unit = "group" if "group" in crowd.columns else "participant"
        with np.errstate(over="ignore", invalid="ignore"):
            cells = outcomes(crowd, _condition_of_rows(table, crowd))
        for measure, values in cells.items():
            pairs = list(_pairs(values.dropna(), names, level))
            corrected = holm(np.array([pair["p_value"] for pair in pairs]))
            about = {"kind": kind, "measure": measure, "unit": unit}
            rows += [p | about | {"p_value": c} for p, c in zip(pairs, corrected, strict=True)]
    return pd.DataFrame(rows, columns=COMPARISON_COLUMNS)


def holm(p_values: Floats) -> Floats:
    """P-values that keep the chance of any false finding among them to their level."""
    order = np.argsort(p_values)
    tests = np.count_nonzero(~np.isnan(p_values))
    corrected = np.empty(len(p_values))
    corrected[order] = np.maximum.accumulate(p_values[order] * (tests - np.arange(len(order))))
    return np.minimum(corrected, 1)


def _counted(table: ResponseTable) -> pd.DataFrame:
    responses = table.responses
    return responses[responses["excluded"].isna()] if "excluded" in responses else responses


def _checked(table: ResponseTable, order: Sequence[str]) -> list[str]:
    if not (names := conditions_of(table, order)):
        raise NotApplicable("No answer has a condition.")
    if len(names) > MOST_CONDITIONS:
        raise InputError(f"There are {len(names):,} conditions; the most is {MOST_CONDITIONS}.")
    return names


def _settled(table: ResponseTable) -> pd.DataFrame:
    """The questions with their inferred scales written in, so that every condition has the same."""
    questions = table.questions.copy()
    if "number" in table.kinds:
        known = table.crowd("number").questions.set_index("question")["log"]
        scales = questions["question"].map(known.map({True: "log", False: "linear"}))
        questions["scale"] = scales.fillna(questions["scale"])
    return questions


def _comparable(table: ResponseTable) -> Iterator[tuple[str, Crowd]]:
    """Sets of questions whose errors have one unit."""
    for kind in table.kinds:
        crowd = table.crowd(kind)
        log = crowd.questions["log"].to_numpy()
        for name, part in ((f"log {kind}", crowd.only(log)), (kind, crowd.only(~log))):
            if len(part.answer):
                yield name, part


def _condition_of_rows(table: ResponseTable, crowd: Crowd) -> pd.Series:
    keys = ["question", "participant"]
    questions = crowd.questions["question"].to_numpy()[crowd.question]
    rows = pd.DataFrame(
        {"question": questions, "participant": crowd.participants[crowd.participant]}
    )
    known = _counted(table)[[*keys, "condition"]].drop_duplicates(keys)
    return rows.merge(known, on=keys, how="left")["condition"]


def _pairs(values: pd.Series, names: list[str], level: float) -> Iterator[dict[str, Any]]:
    cells = values.rename("value").reset_index()
    by_question = cells.groupby(["condition", "question"])["value"]
    cells["count"], cells["mean"] = by_question.transform("size"), by_question.transform("mean")
    sides = dict(iter(cells.groupby("condition")))
    for baseline, name in combinations([name for name in names if name in sides], 2):
        if found := _difference(sides[name], sides[baseline], level):
            yield {"condition": name, "baseline": baseline, **found}


def _difference(side: pd.DataFrame, baseline: pd.DataFrame, level: float) -> dict[str, Any] | None:
    def shared(fewest: int) -> set[int]:
        one, other = (set(s.loc[s["count"] >= fewest, "question"]) for s in (side, baseline))
        return one & other

    # A spread can be measured only where a question has two units in both conditions.
    if not (questions := shared(2) or shared(1)):
        return None
    side, baseline = (s[s["question"].isin(questions)] for s in (side, baseline))
    means = [s.groupby("question")["value"].mean().mean() for s in (side, baseline)]
    difference = means[0] - means[1]
    error, freedom = _standard_error(pd.concat([side.assign(sign=1), baseline.assign(sign=-1)]))
    reach = special.stdtrit(freedom, (1 + level) / 2) * error
    return {
        "mean": means[0],
        "baseline_mean": means[1],
        "difference": difference,
        "lower": difference - reach,
        "upper": difference + reach,
        "p_value": 2 * special.stdtr(freedom, -abs(difference) / error),
        "units": side["unit"].nunique(),
        "baseline_units": baseline["unit"].nunique(),
        "questions": len(questions),
    }


def _standard_error(cells: pd.DataFrame) -> tuple[float, float]:
    """The clustered standard error, and Satterthwaite's degrees of freedom; NaN if unknowable."""
    count = cells["count"]
    if count.min() < 2:
        return np.nan, np.nan
    pull = cells["sign"] * (cells["value"] - cells["mean"]) / np.sqrt(count * (count - 1))
    error = np.sqrt((pull.groupby(cells["unit"]).sum() ** 2).sum()) / cells["question"].nunique()
    weight = (1 / count**2).groupby(cells["unit"]).sum()
    free = (1 - 1 / count).groupby(cells["unit"]).mean()
    # Units that all agree exactly say nothing of how much others would differ.
    return error if error > 1e-12 else np.nan, weight.sum() ** 2 / (weight**2 / free).sum()
