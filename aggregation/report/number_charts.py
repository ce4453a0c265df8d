"""The charts of a number or probability question."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from aggregation.crowd import Crowd, Floats, Ints
from aggregation.diagnostics.panel import Panel, values_of
from aggregation.diagnostics.wording import counted, percent, when
from aggregation.methods.numbers.social import social_weights
from aggregation.plots import Spec, axis, chart, layer
from aggregation.report.leading import Lead
from aggregation.report.pieces import padded
from aggregation.report.readings import Reading
from aggregation.report.revision_charts import Question, revision_charts

FENCE = 3  # interquartile ranges beyond which an answer does not stretch the axis
MOST_BINS = 36


@dataclass(frozen=True)
class Rows:
    """Finds a question's rows without looking through everyone else's."""

    order: Ints
    ends: Ints

    @classmethod
    def of(cls, crowd: Crowd) -> Rows:
        return cls(np.lexsort((crowd.answer, crowd.question)), np.r_[0, np.cumsum(crowd.counts)])

    def __getitem__(self, code: int) -> Ints:
        """In rising order of the answer."""
        return self.order[self.ends[code] : self.ends[code + 1]]


class NumberCharts:
    def __init__(self, panel: Panel, lead: Lead, leading: Reading, plain: Reading) -> None:
        self.panel, self.lead, self.leading, self.plain = panel, lead, leading, plain
        self.rows, self.private_rows = Rows.of(panel.crowd), Rows.of(panel.private)
        self.weights = social_weights(panel.private)
        self.subgroups = np.full(panel.crowd.n_questions, np.nan)
        if (resistant := panel.found.get("resistant")) and resistant.fallback is not None:
            self.subgroups = np.where(resistant.fallback, np.nan, resistant.details["subgroup"])
        self.methods = {
            name: np.column_stack([values_of(found, end) for end in ("value", "lower", "upper")])
            for name, found in panel.found.items()
        }

    def of(self, code: int, unit: str) -> dict[str, Spec | None]:
        crowd = self.panel.crowd
        answers = crowd.answer[self.rows[code]]
        estimate, truth = float(values_of(self.lead.found)[code]), float(crowd.truth[code])
        marks = [value for value in (estimate, truth) if math.isfinite(value)]
        geometric = bool(self.panel.scale.log[code])
        log = geometric and _suits_log(answers, marks)
        limits = [0.0, 1.0] if crowd.kind == "probability" else _limits(answers, marks, log)
        writer = self.leading.writer
        question = Question(code, crowd.kind, unit, geometric, log, limits, truth, writer)
        charts = {"answers": self._answers(question, answers), "methods": self._methods(question)}
        private, rows = self.panel.private, self.private_rows[code]
        if "revised" in private.columns:
            first, revised = private.answer[rows], private.columns["revised"][rows]
            subgroup = self.subgroups[code]
            charts |= revision_charts(question, first, revised, self.weights[rows], subgroup)
        return charts

    def _answers(self, question: Question, answers: Floats) -> Spec:
        code, leading, (low, high) = question.code, self.leading, question.limits
        edges = _edges(answers, question)
        heights = np.histogram(answers, edges)[0]
        stage = self.panel.settings.stage
        revisable = "revised" in self.panel.private.columns
        name = f"{stage.title()} answers" if stage != "private" or revisable else "Answers"
        layers = [layer("histogram", name.replace("Private", "First"), edges=edges, y=heights)]
        if "predicted" in self.panel.crowd.columns:
            predicted = self.panel.crowd.columns["predicted"][self.rows[code]]
            if len(predicted := predicted[~np.isnan(predicted)]):
                y = np.histogram(predicted, edges)[0]
                layers.append(
                    layer("histogram", "Predictions", "other", edges=edges, y=y, outline=True)
                )
        low, high = min(low, edges[0]), max(high, edges[-1])
        estimate, mean = leading.estimates[code], self.plain.estimates[code]
        notes = []
        if estimate is not None:
            ends = {"lower": leading.lower[code], "upper": leading.upper[code]}
            if question.log and not ends["lower"] > 0:
                ends["lower"] = low
            layers.append(layer("rule", "Recommended", "recommended", x=estimate, **ends))
        if isinstance(mean, float) and low <= mean <= high:
            layers.append(layer("rule", "Plain mean", "plain", x=mean))
        elif mean is not None:
            notes.append(f"The plain mean, {self.plain.answers[code]}, is off the chart.")
        layers += question.truth_rule("x")
        if outside := len(answers) - int(heights.sum()):
            notes.append(f"{counted(outside, 'answer lies', 'answers lie')} beyond the axis.")
        first, third = (question.text(answers[k * (len(answers) - 1) // 4]) for k in (1, 3))
        alt = f"Half of the {len(answers):,} answers lie between {first} and {third}."
        if len(answers) < 4:
            alt = f"The answers so far: {', '.join(map(question.text, answers))}."
        alt += f" Recommended: {leading.answers[code]}. Plain mean: {self.plain.answers[code]}."
        if truth := leading.writer.truth(code):
            alt += f" Truth: {truth}."
        if question.kind == "probability":
            low, high = -0.02, 1.02
        x = question.axis("Answer", [low, high])
        y = axis("People", format="count", limits=[0, None])
        return chart("The answers", alt, x, y, layers, note=" ".join(notes))

    def _methods(self, question: Question) -> Spec | None:
        code = question.code
        rows = sorted(
            (*values[code].tolist(), name)
            for name, values in self.methods.items()
            if self.panel.shown[name][code] and math.isfinite(values[code, 0])
        )
        if len(rows) < 2 or rows[0][0] == rows[-1][0]:
            return None
        log = question.log and rows[0][0] > 0
        # One wild method, or one wild interval, should not squeeze the others together.
        ends = [
            end
            for row in rows
            for end in row[:3]
            if question.limits[0] <= end <= question.limits[1]
        ]
        ends += [row[0] for row in rows if log] + [question.truth] * math.isfinite(question.truth)
        low, high = padded(min(ends), max(ends), log) if ends else question.limits
        roles = {self.lead.method(code): "recommended"}
        roles.setdefault("mean", "plain")
        layers = question.truth_rule("x")
        for role, label in (
            ("answers", ""),
            ("plain", "Plain mean"),
            ("recommended", "Recommended"),
        ):
            if places := [k for k, row in enumerate(rows) if roles.get(row[3], "answers") == role]:
                x, lower, upper, _ = map(list, zip(*(rows[k] for k in places), strict=True))
                layers.append(layer("points", label, role, x=x, y=places, lower=lower, upper=upper))
        alt = (
            f"The methods’ estimates run from {question.text(rows[0][0])} ({rows[0][3]}) to "
            f"{question.text(rows[-1][0])} ({rows[-1][3]})."
        )
        off = [row[3] for row in rows if not low <= row[0] <= high]
        note = f"Lines are {percent(self.panel.settings.level)} intervals."
        return chart(
            "Each method’s estimate",
            alt,
            replace(question, log=log).axis("Estimate", [low, high]),
            axis("", categories=[row[3] for row in rows]),
            layers,
            note=note + when(off, f" Off the chart: {', '.join(off)}."),
            height=max(3.2, 0.95 + 0.165 * len(rows)),
        )


def _quartiles(ordered: Floats) -> tuple[float, float]:
    last = len(ordered) - 1
    return float(ordered[last // 4]), float(ordered[last - last // 4])


def _suits_log(answers: Floats, marks: list[float]) -> bool:
    """Answers within a narrow range are easier to read on an ordinary axis."""
    positive = answers[answers > 0]
    if 10 * len(positive) < 9 * len(answers) or min(marks, default=1) <= 0:
        return False
    tenth = len(positive) // 10
    return bool(max([positive[-1 - tenth], *marks]) > 4 * min([positive[tenth], *marks]))


def _limits(answers: Floats, marks: list[float], log: bool) -> list[float]:
    values = np.log(answers[answers > 0]) if log else answers
    first, third = _quartiles(values)
    reach = FENCE * (third - first)
    if reach > 0:
        values = values[(values >= first - reach) & (values <= third + reach)]
    ends = [float(values[0]), float(values[-1])]
    ends = [*(np.exp(ends).tolist() if log else ends), *marks]
    return padded(min(ends), max(ends), log, 0.04)


def _edges(answers: Floats, question: Question) -> Floats:
    """Bins centred on round numbers, as those are what people type."""
    if question.kind == "probability":
        step = 0.1 if len(answers) < 150 else 0.05
        return np.clip(np.arange(-0.5, 1 / step + 1) * step - 1e-9, -1e-9, 1).round(9)
    bins = min(max(round(2.2 * math.sqrt(len(answers))), 12), MOST_BINS)
    low, high = question.limits
    if question.log:
        return np.geomspace(low, high, bins + 1)
    width = (high - low) / bins
    power = 10.0 ** math.floor(math.log10(width))
    step = next(power * factor for factor in (1, 2, 2.5, 5, 10) if power * factor >= 0.8 * width)
    if high - low > 3 and (answers == answers.round()).all():
        step = math.ceil(step)
    return (np.arange(round(low / step), round(high / step) + 2, dtype=float) - 0.5) * step
