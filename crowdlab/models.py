from django.db import models


class SiteKey(models.Model):
    """The secret key of the web servers that share this database. There is one row at most."""

    digest = models.CharField(max_length=64)
    # Empty if the key comes from the environment: then the database never sees it.
    secret = models.TextField(blank=True)

    def __str__(self) -> str:
        return "The site's key"
