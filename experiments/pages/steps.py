"""A participant's one address, which always shows their current page."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse

from crowdlab.middleware import PARTICIPANT_POLICY
from experiments.pages.closing import closing_page
from experiments.pages.rendering import participant_view, render_page, see_other, unavailable
from experiments.participation import flow
from experiments.participation.cues import public
from experiments.participation.enrolment import Unavailable
from experiments.participation.inputs import InvalidReply
from experiments.participation.models import Participant, Source
from experiments.participation.plan import plan_for
from experiments.participation.stages import STAGES, Turn
from experiments.participation.timing import due, seconds_until, time_values
from experiments.studies.design import Design, design_of
from experiments.studies.markup import headline_and_rest, to_text

# A group's waiting page works without its script, which lets it outlast a lost connection.
WAITING_POLICY = f"{PARTICIPANT_POLICY}; script-src 'self'; connect-src 'self'"


@participant_view
def page(request: HttpRequest, token: str) -> HttpResponse:
    if (participant := flow.find_participant(token)) is None:
        raise Http404
    try:
        return _answer(request, participant) if request.method == "POST" else _show(participant)
    except Unavailable as refusal:
        return unavailable(request, design_of(participant.study), refusal)


def _answer(request: HttpRequest, participant: Participant) -> HttpResponse:
    typed: Mapping[str, Any] = request.POST.dict()
    if typed.get("step") == str(participant.cursor):
        try:
            flow.submit(participant, participant.cursor, typed)
        except InvalidReply as refusal:
            return _show(participant, typed, refusal.errors)
    return see_other(participant.link)


def _show(
    participant: Participant, typed: Mapping[str, str] = {}, errors: Mapping[str, str] = {}
) -> HttpResponse:
    position = flow.current(participant)
    design, preview = design_of(participant.study), participant.source == Source.PREVIEW
    if isinstance(position, flow.Finished):
        return closing_page(design, participant)
    if isinstance(position, flow.Waiting):
        return _waiting_page(design, participant, position)
    if typed.get("step") != str(position.step.sequence):
        typed, errors = {}, {}  # The page that they were meant for has just run out of time.
    stage = STAGES[position.step.stage]
    fields = [
        {
            "id": f"field-{number}",
            "input": field,
            "template": f"pages/inputs/{field.widget}.html",
            "typed": typed.get(field.name, ""),
            "error": errors.get(field.name, ""),
        }
        for number, field in enumerate(stage.inputs(position), 1)
    ]
    return render_page(
        design,
        stage.template,
        status=422 if errors else 200,
        fields=fields,
        faulty=[field for field in fields if field["error"]],
        preview=preview,
        **_about_step(position),
    )


def _waiting_page(design: Design, participant: Participant, waiting: flow.Waiting) -> HttpResponse:
    between_rounds = bool(design.spec.delphi)
    response = render_page(
        design,
        "pages/wait.html",
        heading=design.words["wait_panel_title" if between_rounds else "wait_title"],
        text=waiting.text,
        preview=participant.source == Source.PREVIEW,
        own_link=participant.link,
        refresh=str(waiting.refresh),
        together=design.spec.paced,
    )
    response["Refresh"] = str(waiting.refresh)
    if design.spec.paced:
        response["Content-Security-Policy"] = WAITING_POLICY
    return response


def _about_step(turn: Turn) -> dict[str, Any]:
    """All that a template may know. The question itself is withheld, since it holds the truth."""
    design, step = turn.design, turn.step
    total = len(plan_for(design, turn.participant))
    context = {
        "sequence": str(step.sequence),
        "total": str(total),
        "progress": design.words("progress", step=step.sequence + 1, total=total),
        "shown": public(step.shown),
        "own_link": turn.participant.link,
        **STAGES[step.stage].context(turn),
    }
    if step.question_id is None:
        return context
    headline, rest = headline_and_rest(turn.question.text)
    context |= {"headline": headline, "rest": rest, "plain": to_text(turn.question.text)[:80]}
    if design.spec.paced or design.has_rounds:
        rounds = turn.question.stages.count("revise") + 1
        context["round"] = design.words("round", round=step.round + 1, rounds=rounds)
    if step.deadline:
        deadline = due(design, step.deadline)
        phrase = "answer_by" if design.spec.delphi else "answer_within"
        context["time_limit"] = design.words(phrase, **time_values(design, deadline))
        context["seconds_left"] = "" if design.spec.delphi else str(seconds_until(deadline))
    if image := design.images.get(turn.question.image):
        context["image"] = {
            "src": f"{turn.participant.study.link}image/{image.digest}",
            "alt": turn.question.image_alt or design.words["image_alt"],
            "width": str(image.width),
            "height": str(image.height),
        }
    return context
