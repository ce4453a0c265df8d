"""The response table: checked, cleaned, and ready to be cut into crowds."""

from __future__ import annotations

import json
from typing import Any

import numpy as np
import pandas as pd

from aggregation.crowd import KINDS, Crowd, Kind
from aggregation.errors import InputError

ALIASES = {"task": "question", "worker": "participant", "label": "answer"}


def _text(values: pd.Series) -> pd.Series:
    codes, found = pd.factorize(values)
    texts = [
        str(int(v))
        if isinstance(v, float) and v.is_integer()
        else str(v).lower()
        if isinstance(v, bool)
        else str(v)
        for v in found.tolist()
    ]
    return pd.Series(np.array([*texts, ""], dtype=object)[codes], values.index, dtype=object)


def _floats(values: pd.Series) -> Any:
    return pd.to_numeric(values, errors="coerce").to_numpy(dtype=float, na_value=np.nan)


def _list(value: Any) -> tuple[str, ...]:
    if isinstance(value, list | tuple):
        return tuple(map(str, value))
    if not isinstance(value, str) or not value:
        return ()
    return tuple(json.loads(value) if value[0] == "[" else value.split("|"))


class ResponseTable:
    def __init__(self, rows: pd.DataFrame, questions: Any, kind: Kind | None) -> None:
        rows = rows.rename(columns=ALIASES).reset_index(drop=True)
        if missing := {"question", "participant", "answer"} - set(rows):
            raise InputError(f"The table has no column {sorted(missing)[0]}.")
        rows = rows.assign(question=_text(rows["question"]), participant=_text(rows["participant"]))
        asked = pd.DataFrame({"question": []}) if questions is None else questions
        asked = asked.assign(question=_text(asked["question"])).set_index("question")
        self.question_ids = asked.index.append(pd.Index(rows["question"].unique())).unique()
        extra = ["kind", "truth", "text", "study", "scale", "positive", "trap", "min", "max"]
        asked = asked.reindex(self.question_ids, columns=[*extra, "options", "distractors"])
        for name in ("kind", "study", "scale", "positive", "trap"):
            asked[name] = _text(asked[name])
        for name in ("options", "distractors"):
            asked[name] = [_list(value) for value in asked[name]]
        numeric = not np.isnan(_floats(rows["answer"])).all()
        asked.loc[asked["kind"] == "", "kind"] = kind or ("number" if numeric else "choice")
        self.questions = asked.rename_axis("question").reset_index()
        self.responses = rows
        self.notes: tuple[str, ...] = ()
        self.kinds = tuple(kind for kind in KINDS if (asked["kind"] == kind).any())

    def crowd(self, kind: Kind) -> Crowd:
        asked = self.questions
        asked = asked[(asked["kind"] == kind) & (asked["trap"] != "attention")].reset_index()
        rows = self.responses
        rows = rows[rows["question"].isin(asked["question"]) & (_text(rows["answer"]) != "")]
        if "excluded" in rows:
            rows = rows[_text(rows["excluded"]) == ""]
        question = pd.Index(asked["question"]).get_indexer(rows["question"]).astype(np.int32)
        participant, people = pd.factorize(rows["participant"])
        frame = asked[["question", "study"]].assign(
            log=asked["scale"] == "log",
            scale_inferred=False,
            trap=asked["trap"] == "knowledge",
            min=_floats(asked["min"]),
            max=_floats(asked["max"]),
        )
        numeric = ("confidence", "weight", "lower", "upper", "predicted")
        columns = {name: _floats(rows[name]) for name in numeric if name in rows}
        for name in {"group", "condition"} & set(rows):
            columns[name] = pd.factorize(_text(rows[name]).replace("", None), sort=True)[0]
        later = [name for name in ("answer", "cue", "revised", "final") if name in rows]
        sets: dict[tuple[str, ...], int] = {}
        distractors = None
        if kind != "choice":
            columns |= {name: _floats(rows[name]) for name in later}
            truth = _floats(asked["truth"])
            if kind == "number":
                spread = pd.Series(columns["answer"]).groupby(question).agg(["min", "median"])
                spread = spread.reindex(frame.index)
                frame["scale_inferred"] = asked["scale"] == ""
                counts = (spread["min"] >= 0) & (spread["median"] > 1)
                frame["log"] |= frame["scale_inferred"] & counts
        else:
            labels = tuple(sorted(set(_text(rows["answer"]))))
            option_set = np.array(
                [sets.setdefault(o or labels, len(sets)) for o in asked["options"]], int
            )
            places = [{label: i for i, label in enumerate(options)} for options in sets]

            def coded(values: pd.Series, which: Any) -> Any:
                pairs = zip(which.tolist(), _text(values), strict=True)
                return np.array([places[s].get(v, -1) for s, v in pairs], dtype=np.int32)

            columns |= {name: coded(rows[name], option_set[question]) for name in later}
            truth = coded(asked["truth"], option_set).astype(float)
            truth[truth < 0] = np.nan
            frame = frame.assign(
                option_set=option_set, positive=coded(asked["positive"], option_set)
            )
            width = max([1, *map(len, sets)])
            share = columns.pop("predicted", np.full(len(rows), np.nan))
            if "predicted_option" in rows:
                named = coded(rows["predicted_option"], option_set[question])
                shares = np.zeros((len(rows), width))
                shares[:, :2] = np.where(
                    named[:, None] == [0, 1], share[:, None], 1 - share[:, None]
                )
                columns["predicted"] = shares
                columns["named_majority"] = np.where(np.isnan(share), named, -1)
            if any(asked["distractors"]):
                distractors = np.zeros((len(asked), width), dtype=bool)
                for i, marked in enumerate(asked["distractors"]):
                    distractors[i, [places[option_set[i]][label] for label in marked]] = True
        answer = columns.pop("answer")
        crowd = Crowd(
            kind,
            frame,
            people,
            question,
            participant.astype(np.int32),
            answer,
            truth,
            columns,
            tuple(sets),
            distractors,
        )
        for name in [name for name in columns if not crowd.has(name).any()]:
            del columns[name]
        return crowd


def as_table(table: Any, questions: Any = None, *, kind: Kind | None = None) -> ResponseTable:
    """A checked table from a DataFrame; `kind` is that of the questions which declare none."""
    return table if isinstance(table, ResponseTable) else ResponseTable(table, questions, kind)
