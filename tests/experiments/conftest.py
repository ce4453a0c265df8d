import pytest
from django.contrib.auth.models import User

from experiments.studies.models import Role
from experiments.studies.teams import first_team


@pytest.fixture
def member(db):
    """Makes a user with a role in the first team, or with None an outsider."""

    def make(role=Role.OWNER, team=None):
        user = User.objects.create_user(f"user{User.objects.count() + 1}", is_staff=True)
        if role:
            (team or first_team()).memberships.create(user=user, role=role)
        return user

    return make


@pytest.fixture
def owner(client, member):
    """A client that is logged in as an owner of the first team."""
    client.force_login(member())
    return client
