import gc
import os
from typing import Any

from django.core.signals import request_started
from django.core.wsgi import get_wsgi_application
from django.urls import resolve

from crowdlab.connections import drop_dead_connection

os.environ["DJANGO_SETTINGS_MODULE"] = "crowdlab.settings"
_django = get_wsgi_application()
request_started.connect(drop_dead_connection)
resolve("/healthz")  # Loads the views now, instead of making the first visitor wait.
gc.freeze()  # The collector need never look through all that again.


def application(environ: Any, start_response: Any) -> Any:
    """Granian sends a list in one piece, but streams anything else through a channel."""
    response: Any = _django(environ, start_response)
    if getattr(response, "streaming", True):
        return response
    response.close()
    return [response.content]
