"""What a supervisor or a load balancer asks."""

from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse

from experiments.studies.models import Study


def healthz(request: HttpRequest) -> HttpResponse:
    """200 once participants can be served."""
    try:
        Study.objects.exists()
    except DatabaseError:
        return HttpResponse("database unavailable\n", status=503, content_type="text/plain")
    return HttpResponse("ok\n", content_type="text/plain")
