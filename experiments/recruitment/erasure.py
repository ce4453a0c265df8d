"""Remove a person's data: at their own wish, or at a researcher's."""

from __future__ import annotations

from django.db import transaction
from django.db.models import F

from experiments.analysis.archive import erase_imported
from experiments.participation.exclusion import set_excluded
from experiments.participation.forgetting import forget_contributions
from experiments.participation.groups.rounds import go_on_without
from experiments.participation.models import Participant, Source, Step
from experiments.recruitment.models import Identity
from experiments.studies.changes import log_change
from experiments.studies.database import delete_in_batches
from experiments.studies.design import design_of

_NOT_ANALYSED = ("screening", "instructions", "questionnaire")


def withdraw(*, participant: Participant) -> None:
    """Erase everything but the fact that this link, and this identity's hash, has been used."""
    if participant.state == Participant.State.WITHDRAWN and not participant.steps.exists():
        return
    _erase_answers(participant)
    if participant.source != Source.PREVIEW:
        text = "Someone withdrew."
        log_change(participant.study, by="the participant", topic="erasure", text=text)


def erase_participant(*, participant: Participant, by: str) -> None:
    _erase_answers(participant)
    delete_in_batches(Participant.objects.filter(pk=participant.pk))
    log_change(participant.study, by=by, topic="erasure", text="Erased a participant.")


def _erase_answers(participant: Participant) -> None:
    study, row = participant.study, Participant.objects.filter(pk=participant.pk)
    # First no more answers can arrive and none can enter a cue; then the bulk goes.
    with transaction.atomic():
        row.update(state=Participant.State.WITHDRAWN)
        participant.refresh_from_db()
        set_excluded(participant, "withdrew")
        counts = dict.fromkeys(("attention_failed", "knowledge_failed", "pages", "seconds"), 0)
        row.update(ruling=Participant.Ruling.EXCLUDE, changes=F("changes") + 1, **counts)
        Identity.objects.filter(participant=participant).update(name="", details={})
    go_on_without(design_of(study), participant)
    forget_contributions(participant)
    erase_imported(study, participant.label)
    named = study.changes.filter(topic__in=("exclusion", "pay"))
    for ending in (":", "."):
        named.filter(text__contains=f" {participant.label}{ending}").delete()
    # Results, plots and fitted aggregators hold traces of answers. The sweep makes new ones.
    answered = participant.steps.filter(state=Step.State.ANSWERED).exclude(stage__in=_NOT_ANALYSED)
    counted = participant.source != Source.PREVIEW and (study.imported or answered.exists())
    delete_in_batches(participant.steps.all())
    if counted:
        delete_in_batches(study.runs.all())
    study.update()
