"""Journeys use real processes: `crowdlab serve`, its worker and scheduler, and a browser."""

import pytest

from tests.support.site import installation


@pytest.fixture
def site(tmp_path):
    """An installation that has not been started."""
    with installation(tmp_path) as fresh:
        yield fresh


@pytest.fixture(scope="module")
def running_site(tmp_path_factory):
    with installation(tmp_path_factory.mktemp("site")) as fresh:
        yield fresh.start()
