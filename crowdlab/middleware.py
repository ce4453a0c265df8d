"""Headers that every response gets."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

Handler = Callable[[HttpRequest], HttpResponse]

_COMMON = "default-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
PARTICIPANT_POLICY = f"{_COMMON}; style-src 'self'; img-src 'self'"
# The report carries its own style block, so that it also works as a single file.
ADMIN_POLICY = (
    f"{_COMMON}; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "script-src 'self'; connect-src 'self'"
)
_RESEARCHERS_PAGES = ("/admin/", "/api/v1/docs/")


def content_security_policy(get_response: Handler) -> Handler:
    """Pages load nothing from another site, and participants' pages run no script at all."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        policy = ADMIN_POLICY if request.path.startswith(_RESEARCHERS_PAGES) else PARTICIPANT_POLICY
        response.headers.setdefault("Content-Security-Policy", policy)
        return response

    return middleware
