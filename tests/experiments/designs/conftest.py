import pytest

from tests.support.designs import Clock


@pytest.fixture
def clock(monkeypatch):
    return Clock(monkeypatch)
