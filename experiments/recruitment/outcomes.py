"""How a participant's part ended, and the code and the way back that go with that."""

from __future__ import annotations

from dataclasses import dataclass

from experiments.participation.models import Participant
from experiments.recruitment.models import Identity
from experiments.recruitment.panels import PANELS, return_address
from experiments.studies.definition.recruitment import Recruitment

COMPLETED = "completed"
_PAID = (COMPLETED, Participant.State.UNMATCHED)


@dataclass(frozen=True)
class Exit:
    """What someone leaves with. The code and the address may each be empty."""

    outcome: str
    code: str
    address: str
    panel: str


def outcome_of(participant: Participant, recruitment: Recruitment) -> str:
    """`completed` or `failed_attention` for those who finished, and otherwise their state.

    Exclusion from the analysis plays no part, and neither do knowledge traps.
    """
    if participant.state != Participant.State.FINISHED:
        return participant.state
    inattentive = (
        recruitment.failed_attention_code
        and participant.attention_failed >= recruitment.failed_attention_after
        and participant.ruling != Participant.Ruling.RESTORE
    )
    return "failed_attention" if inattentive else COMPLETED


def exit_of(participant: Participant, recruitment: Recruitment) -> Exit:
    identity = Identity.objects.filter(participant=participant).values_list("name", flat=True)
    identifier = (identity.first() or "") if recruitment.panel in PANELS else ""
    return exit_for(
        outcome_of(participant, recruitment), recruitment, identifier, participant.label
    )


def exit_for(outcome: str, recruitment: Recruitment, identifier: str = "", label: str = "") -> Exit:
    completion = recruitment.completion_code or label
    code = {
        COMPLETED: completion,
        "failed_attention": recruitment.failed_attention_code,
        "declined": recruitment.declined_code,
        Participant.State.WITHDRAWN: recruitment.declined_code,
        Participant.State.SCREENED_OUT: recruitment.screened_out_code,
        Participant.State.UNMATCHED: recruitment.unmatched_code or completion,
        Participant.State.ABSENT: "",
    }[outcome]
    address = return_address(recruitment, code=code, identifier=identifier, paid=outcome in _PAID)
    is_panel = recruitment.panel in PANELS and recruitment.panel != "invitations"
    return Exit(outcome, code, address, PANELS[recruitment.panel].name if is_panel else "")
