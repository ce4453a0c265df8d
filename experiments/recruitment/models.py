from __future__ import annotations

from django.db import models
from django.utils import timezone

from experiments.participation.models import Participant
from experiments.studies.models import Study


class Identity(models.Model):
    """A panel's member or an invited person, kept apart from the answers."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="identities", db_index=False)
    # People are matched by this hash, which outlasts a withdrawal; the name and details do not.
    digest = models.CharField(max_length=64, db_index=True)
    name = models.CharField(max_length=300, blank=True)
    details = models.JSONField(default=dict)
    invitation = models.CharField(max_length=64, unique=True, null=True)  # noqa: DJ001
    participant = models.OneToOneField(
        Participant, models.CASCADE, related_name="identity", null=True
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "digest"], name="one_go_each")]

    def __str__(self) -> str:
        return self.name


class Payout(models.Model):
    """Bonuses that were approved together, and go into one file."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="payouts")
    approved_at = models.DateTimeField(default=timezone.now)
    approved_by = models.CharField(max_length=150)
    downloaded_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Payout {self.pk}"


class Payment(models.Model):
    """The one decision on someone's bonus: an amount in a payout, or without one, withheld."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="payments")
    payout = models.ForeignKey(Payout, models.CASCADE, related_name="payments", null=True)
    # The amount still counts against the budget after its participant has been erased.
    participant = models.OneToOneField(
        Participant, models.SET_NULL, related_name="payment", null=True
    )
    amount = models.DecimalField(max_digits=12, decimal_places=2, default=0)

    class Meta:
        constraints = [
            models.CheckConstraint(condition=models.Q(amount__gte=0), name="never_negative")
        ]

    def __str__(self) -> str:
        return f"Payment of {self.amount}"
