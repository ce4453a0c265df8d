"""The site: settings, addresses, the Celery app, the command and its processes."""
