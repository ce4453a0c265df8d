"""Results as users see them: DataFrames."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from aggregation.crowd import Crowd, Flags
from aggregation.estimates import Estimates

COLUMNS = ["question", "method", "estimate", "lower", "upper", "n", "status", "tied", "note"]


@dataclass(frozen=True)
class Part:
    """One method's estimates for one crowd, and which of its questions to report."""

    method: str
    crowd: Crowd
    estimates: Estimates
    shown: Flags


class Result:
    """What one method, or several, made of a table.

    Attributes:
        estimates: One row for each question and method, in the order of the table's questions.
        notes: What was assumed or left out when the table was read.
    """

    def __init__(self, parts: Sequence[Part], order: pd.Index, notes: Sequence[str] = ()) -> None:
        self.parts = tuple(parts)
        self.notes = tuple(notes)
        estimates = self._stack(_estimate_rows, COLUMNS)
        if len(self.parts) > 1:
            place = order.get_indexer(estimates["question"])
            estimates = estimates.iloc[np.argsort(place, kind="stable")].reset_index(drop=True)
        self.estimates = estimates

    @cached_property
    def participants(self) -> pd.DataFrame:
        """Each person's skill, weight or resistance, for the methods that have one."""
        return self._stack(_participant_rows, ["participant", "method", "kind"])

    @cached_property
    def probabilities(self) -> pd.DataFrame:
        """For choice questions, each option's probability of being the right one."""
        return self._stack(_probability_rows, ["question", "method", "option", "probability"])

    def _stack(
        self, rows: Callable[[Part], pd.DataFrame | None], columns: list[str]
    ) -> pd.DataFrame:
        frames = [frame for part in self.parts if (frame := rows(part)) is not None and len(frame)]
        return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=columns)

    def __repr__(self) -> str:
        return repr(self.estimates)


def _labels(crowd: Crowd) -> np.ndarray:
    labels = np.full((len(crowd.option_sets), crowd.width), None, dtype=object)
    for row, options in zip(labels, crowd.option_sets, strict=True):
        row[: len(options)] = options
    return labels


def _estimate_rows(part: Part) -> pd.DataFrame:
    crowd, found = part.crowd, part.estimates
    status = np.full(crowd.n_questions, "ok", dtype=object)
    tied = np.full(crowd.n_questions, "", dtype=object)
    details = dict(found.details)
    if found.fallback is not None:
        status[found.fallback] = "fallback"
    estimate: Any
    if found.winners is None:
        estimate = np.full(crowd.n_questions, np.nan) if found.value is None else found.value
        status[np.isnan(estimate)] = "insufficient"
    else:
        labels, option_set = _labels(crowd), crowd.questions["option_set"].to_numpy()
        winners, best = found.winners.sum(axis=1), found.winners.argmax(axis=1)
        estimate = np.where(winners == 1, labels[option_set, best], np.array(None))
        status[winners == 0] = "insufficient"
        status[winners > 1] = "tie"
        ties = np.flatnonzero(winners > 1)
        patterns = np.column_stack([option_set[ties], found.winners[ties]])
        distinct, pattern = np.unique(patterns, axis=0, return_inverse=True)
        texts = [
            json.dumps(sorted(labels[row[0]][row[1:] > 0]), ensure_ascii=False) for row in distinct
        ]
        tied[ties] = np.array(texts, dtype=object)[pattern.ravel()]
        if found.probabilities is not None:
            chance = found.probabilities[np.arange(crowd.n_questions), best]
            details = {"probability": np.where(winners > 0, chance, np.nan), **details}
    frame = pd.DataFrame(
        {
            "question": crowd.questions["question"].array,
            "method": part.method,
            "estimate": estimate,
            "lower": np.nan if found.lower is None else found.lower,
            "upper": np.nan if found.upper is None else found.upper,
            "n": found.n,
            "status": status,
            "tied": tied,
            "note": found.note,
            **details,
        }
    )
    return frame if part.shown.all() else frame[part.shown]


def _participant_rows(part: Part) -> pd.DataFrame | None:
    if not part.estimates.participants:
        return None
    crowd = part.crowd
    who = {"participant": crowd.participants, "method": part.method, "kind": crowd.kind}
    took_part = np.bincount(crowd.participant, minlength=crowd.n_participants) > 0
    return pd.DataFrame({**who, **part.estimates.participants})[took_part]


def _probability_rows(part: Part) -> pd.DataFrame | None:
    crowd, chances = part.crowd, part.estimates.probabilities
    if chances is None:
        return None
    offered = np.arange(crowd.width) < crowd.n_options[:, None]
    question, option = np.nonzero(offered & ~np.isnan(chances) & part.shown[:, None])
    return pd.DataFrame(
        {
            "question": crowd.questions["question"].array[question],
            "method": part.method,
            "option": _labels(crowd)[crowd.questions["option_set"].to_numpy()[question], option],
            "probability": chances[question, option],
        }
    )
