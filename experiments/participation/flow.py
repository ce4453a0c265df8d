"""The server holds the cursor: which page a participant is on, and what an answer to it does."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from experiments.participation.enrolment import check_open, reclaim_place
from experiments.participation.exclusion import reason_to_exclude, set_excluded
from experiments.participation.inputs import read_all
from experiments.participation.models import REAL, Participant, Step
from experiments.participation.plan import plan_for
from experiments.participation.stages import STAGES, Reply, Skip, Turn, Wait
from experiments.studies.design import Design, design_of
from experiments.studies.services import keep_times

_PROGRESS = ("state", "cursor", "finished_at")


@dataclass(frozen=True)
class Waiting:
    """Nothing to answer yet. `phrase` is the key of the text that says what for."""

    phrase: str


@dataclass(frozen=True)
class Finished:
    """Every answer is stored and no more are asked; the participant's state says why."""


Position = Turn | Waiting | Finished


def find_participant(token: str) -> Participant | None:
    found = Participant.objects.select_related("study").defer("study__definition")
    return found.filter(token=token).first()


def current(participant: Participant, *, now: datetime | None = None) -> Position:
    """Where a participant is, issuing the next step if need be. May raise `Unavailable`.

    `now` is the time by which waits are judged; a simulation moves it on instead of sleeping.
    """
    if participant.ended:
        return Finished()
    design = _admitted(participant)
    if turn := _issued(design, participant):
        return turn
    with transaction.atomic():
        _lock(participant)
        return _issued(design, participant) or _advance(design, participant, now or timezone.now())


def submit(participant: Participant, sequence: int, typed: Mapping[str, str]) -> bool:
    """Answer a step, if it is the current one; says whether it was.

    Raises `InvalidReply` if what was typed cannot be stored, and `Unavailable` if the study no
    longer has a place for this participant.
    """
    if participant.ended or sequence != participant.cursor:
        return False
    design = _admitted(participant)
    if (turn := _issued(design, participant)) is None:
        return False
    stage = STAGES[turn.step.stage]
    reply = stage.record(turn, read_all(stage.inputs(turn), typed, design))
    with transaction.atomic():
        _lock(participant)
        if participant.state == Participant.State.ACTIVE:
            now = timezone.now()
            if stored := _store(turn, reply, now):
                # Issuing the next step in the same commit spares its page a write of its own.
                _advance(design, participant, now)
            return stored
    # A moment ago the place went to someone else, or the participant's part ended.
    return submit(participant, sequence, typed)


def _admitted(participant: Participant) -> Design:
    if participant.source in REAL:
        check_open(keep_times(participant.study))
    if participant.state == Participant.State.LAPSED:
        reclaim_place(participant)
    return design_of(participant.study)


def _lock(participant: Participant) -> None:
    """One request of a participant at a time; the others see what it did."""
    study = participant.study
    participant.refresh_from_db(from_queryset=Participant.objects.select_for_update(no_key=True))
    participant.study = study


def _issued(design: Design, participant: Participant) -> Turn | None:
    step = participant.steps.filter(sequence=participant.cursor, state=Step.State.ISSUED).first()
    return step and Turn(design, participant, step)


def _store(turn: Turn, reply: Reply, now: datetime) -> bool:
    participant, step, private = turn.participant, turn.step, STAGES[turn.step.stage].private
    if not Step.objects.filter(pk=step.pk, state=Step.State.ISSUED).update(
        state=Step.State.ANSWERED,
        value=reply.value,
        cells=reply.cells,
        pool=participant.pool if private else None,
        ended_at=now,
    ):
        return False
    participant.cursor += 1
    participant.active_at = now
    if step.question_id:
        participant.pages += 1
        participant.seconds += (now - step.issued_at).total_seconds()
    if private and turn.question.trap and not turn.question.is_right(reply.value):
        participant.attention_failed += turn.question.trap == "attention"
        participant.knowledge_failed += turn.question.trap == "knowledge"
    counts = ("cursor", "active_at", "pages", "seconds", "attention_failed", "knowledge_failed")
    Participant.objects.filter(pk=participant.pk).update(
        changes=F("changes") + 1, **{name: getattr(participant, name) for name in counts}
    )
    if reply.ends:
        participant.state, participant.finished_at = reply.ends, now
        participant.save(update_fields=_PROGRESS)
    set_excluded(participant, reason_to_exclude(participant, turn.design.spec.exclusion))
    return True


def _advance(design: Design, participant: Participant, now: datetime) -> Position:
    """Go on to the next page that there is. The caller holds the participant's lock."""
    if participant.ended:
        return Finished()
    start = participant.cursor
    position = _next_position(design, participant, now)
    if isinstance(position, Finished):
        participant.state, participant.finished_at = Participant.State.FINISHED, timezone.now()
        set_excluded(participant, reason_to_exclude(participant, design.spec.exclusion))
    if isinstance(position, Finished) or participant.cursor != start:
        participant.save(update_fields=_PROGRESS)
    return position


def _next_position(design: Design, participant: Participant, now: datetime) -> Position:
    plan = plan_for(design, participant)
    while participant.cursor < len(plan):
        slot = plan[participant.cursor]
        step = Step(participant=participant, sequence=participant.cursor, **slot._asdict())
        turn = Turn(design, participant, step)
        try:
            step.shown = STAGES[slot.stage].show(turn, now)
        except Wait as wait:
            return Waiting(wait.phrase)
        except Skip as skip:
            step.state, step.ended_at = Step.State.SKIPPED, step.issued_at
            step.shown = {"skipped": str(skip)}
        step.save(force_insert=True)
        if step.state == Step.State.ISSUED:
            return turn
        participant.cursor += 1
    return Finished()
