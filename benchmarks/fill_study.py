"""Copy the one participant of the study `full` until it holds a million answers.

`participants.py` runs this inside `crowdlab shell`.
"""

from django.db import connection, models, transaction

from experiments.participation.models import Participant, Step

COPIES = 100_000


def columns(model: type[models.Model], *left_out: str) -> str:
    names = (field.column for field in model._meta.concrete_fields)
    return ", ".join(f'"{name}"' for name in names if name not in ("id", *left_out))


def fill() -> None:
    original = Participant.objects.get(study__slug="full").pk
    people, steps = columns(Participant, "label", "token"), columns(Step, "participant_id")
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO participation_participant (label, {people}) WITH RECURSIVE copies(n) AS "
            f"(SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < {COPIES}) "
            f"SELECT 'copy-' || n, {people} FROM participation_participant, copies WHERE id = %s",
            [original],
        )
        cursor.execute(
            f"INSERT INTO participation_step (participant_id, {steps}) SELECT who, {steps} "
            "FROM (SELECT id AS who FROM participation_participant WHERE token IS NULL) "
            "CROSS JOIN participation_step WHERE participant_id = %s",
            [original],
        )


fill()
