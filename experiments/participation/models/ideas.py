"""The ideas of a wiki survey. The votes on them are steps."""

from __future__ import annotations

from django.db import models
from django.utils import timezone

from experiments.participation.models.people import Participant, Pool
from experiments.studies.models import Study


class Idea(models.Model):
    class State(models.TextChoices):
        WAITING = "waiting"
        ACTIVE = "active"
        REJECTED = "rejected"
        # Its author's data were erased, and its text with them.
        ERASED = "erased"

    study = models.ForeignKey(Study, models.CASCADE, related_name="ideas", db_index=False)
    # Real people, simulated ones and previews each have their own copy of the first ideas.
    pool = models.PositiveSmallIntegerField(choices=Pool)
    text = models.TextField()
    # The same for texts that differ only in case or spacing.
    digest = models.CharField(max_length=64)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    suggested = models.BooleanField(default=False)
    author = models.ForeignKey(Participant, models.SET_NULL, related_name="ideas", null=True)
    created_at = models.DateTimeField(default=timezone.now)
    moderated_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "pool", "digest"], name="one_idea_a_text")
        ]

    def __str__(self) -> str:
        return self.text


class Pair(models.Model):
    """How often two ideas were compared. `first` is the one with the lower key."""

    first = models.ForeignKey(Idea, models.CASCADE, related_name="pairs", db_index=False)
    second = models.ForeignKey(Idea, models.CASCADE, related_name="later_pairs")
    votes = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["first", "second"], name="one_pair")]

    def __str__(self) -> str:
        return f"Ideas {self.first_id} and {self.second_id}"
