import pytest
from django.core.cache import cache
from rest_framework.test import APIClient

from experiments.studies.keys import create_key
from experiments.studies.models import Role


class Client(APIClient):
    def generic(self, method, path, *arguments, **options):
        path = path if path.startswith(("/", "http")) else f"/api/v1/{path}"
        return super().generic(method, path, *arguments, **options)

    def __init__(self):
        super().__init__()
        self.default_format = "json"


@pytest.fixture
def api_as(member):
    """Makes a client with the key of a new user in some role."""
    cache.clear()

    def make(role=Role.OWNER, team=None):
        client = Client()
        client.user = member(role, team)
        client.credentials(HTTP_AUTHORIZATION=f"Bearer {create_key(user=client.user, name='test')}")
        return client

    return make


@pytest.fixture
def api(api_as):
    return api_as()
