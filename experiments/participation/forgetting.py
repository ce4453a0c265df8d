"""What an erased participant leaves outside their own steps."""

from __future__ import annotations

from django.db import transaction
from django.db.models import Q

from experiments.participation.models import Idea, Participant, Step, Workload
from experiments.participation.sampling import recount
from experiments.participation.stages.compare import Compare
from experiments.studies.services import locked


@transaction.atomic
def forget_contributions(participant: Participant) -> None:
    """Blank their ideas and written reasons wherever others were shown them, and free their
    questions for others. Call it before locking the participant or deleting their steps."""
    locked(participant.study)
    _forget_ideas(participant)
    _forget_reasons(participant)
    if workload := Workload.objects.filter(participant=participant).first():
        recount(workload, [], Workload.Basis.EXCLUDED)
        workload.delete()


def _forget_ideas(participant: Participant) -> None:
    for idea in participant.ideas.all():
        votes = Step.objects.filter(participant__study=participant.study_id, stage=Compare.name)
        shown = Q(shown__left__idea=idea.pk) | Q(shown__right__idea=idea.pk)
        for step in votes.filter(shown):
            for side in ("left", "right"):
                if step.shown[side]["idea"] == idea.pk:
                    step.shown[side]["text"] = ""
            step.save(update_fields=["shown"])
        idea.text, idea.digest, idea.author = "", f"erased-{idea.pk}", None
        idea.state = Idea.State.ERASED
        idea.save()


def _forget_reasons(participant: Participant) -> None:
    own = participant.steps.filter(group__isnull=False, cells__has_key="reason")
    for key, group, question, number in own.values_list("pk", "group", "question", "round"):
        for step in Step.objects.filter(group=group, question=question, round=number + 1):
            reasons = step.shown.get("cue", {}).get("reasons", [])
            if kept := [reason for reason in reasons if reason["step"] == key]:
                kept[0]["text"] = ""
                step.save(update_fields=["shown"])
