import os

from django.core.wsgi import get_wsgi_application
from django.urls import resolve

os.environ["DJANGO_SETTINGS_MODULE"] = "crowdlab.settings"
application = get_wsgi_application()
resolve("/healthz")  # Loads the views now, instead of making the first visitor wait.
