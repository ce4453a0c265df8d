"""The last page, which only a stored last answer leads to."""

from __future__ import annotations

from django.http import HttpResponse

from experiments.pages.rendering import render_page
from experiments.participation.models import Participant, Source
from experiments.studies.design import Design
from experiments.studies.markup import to_html


def closing_page(design: Design, participant: Participant) -> HttpResponse:
    return render_page(
        design,
        "pages/finished.html",
        closing=to_html(design.spec.closing or design.words["finished"]),
        code=design.spec.recruitment.completion_code or participant.label,
        preview=participant.source == Source.PREVIEW,
    )
