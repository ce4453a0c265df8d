"""The study's shared link: consent, and the way back in."""

from __future__ import annotations

import secrets

from django.conf import settings
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.crypto import salted_hmac
from django.views.decorators.http import require_safe

from experiments.pages.rendering import (
    notice,
    participant_view,
    render_page,
    see_other,
    unavailable,
)
from experiments.participation.enrolment import Unavailable, check_room, enrol
from experiments.studies.design import design_of
from experiments.studies.markup import to_html
from experiments.studies.models import Image, Study
from experiments.studies.services import keep_times

COOKIE = "participant"
COOKIE_SECONDS = 60 * 86_400


@participant_view
def entry(request: HttpRequest, slug: str) -> HttpResponse:
    study = keep_times(get_object_or_404(Study, slug=slug))
    try:
        return _decide(request, study) if request.method == "POST" else _greet(request, study)
    except Unavailable as refusal:
        return unavailable(request, design_of(study), refusal)


@require_safe
def image(request: HttpRequest, slug: str, digest: str) -> HttpResponse:
    """An image, addressed by its content: its file's name could give the answer away."""
    found = get_object_or_404(Image.objects.filter(study__slug=slug, digest=digest)[:1])
    headers = {"Cache-Control": "private, max-age=86400, immutable"}
    return HttpResponse(found.content, content_type=found.media_type, headers=headers)


def consent_page(
    study: Study, *, ticket: str, status: int = 200, **context: object
) -> HttpResponse:
    design = design_of(study)
    consent = to_html(design.spec.consent or design.words["consent_default"])
    return render_page(
        design, "pages/consent.html", status=status, consent=consent, ticket=ticket, **context
    )


def _greet(request: HttpRequest, study: Study) -> HttpResponse:
    token = "new" not in request.GET and request.get_signed_cookie(COOKIE, None)
    if token and (returning := study.participants.filter(token=token).first()):
        return render_page(design_of(study), "pages/resume.html", link=returning.link)
    check_room(study)
    return consent_page(study, ticket=_new_ticket(study))


def _decide(request: HttpRequest, study: Study) -> HttpResponse:
    if "decline" in request.POST:
        return notice(design_of(study), "declined")
    try:
        nonce = _signer(study).unsign(request.POST.get("ticket", ""))
    except signing.BadSignature:
        check_room(study)
        return consent_page(study, ticket=_new_ticket(study), status=400, expired=True)
    # The same form always leads to the same token, so it enrols at most once.
    token = salted_hmac("participant", nonce, algorithm="sha256").hexdigest()[:36]
    response = see_other(enrol(study=study, token=token).link)
    response.set_signed_cookie(
        COOKIE,
        token,
        max_age=COOKIE_SECONDS,
        path=study.link,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def _signer(study: Study) -> signing.Signer:
    return signing.Signer(salt=f"consent:{study.pk}")


def _new_ticket(study: Study) -> str:
    return _signer(study).sign(secrets.token_urlsafe(18))
