import pytest


@pytest.fixture
def brief_training(monkeypatch):
    """For tests that need a network, but not a good one."""
    monkeypatch.setattr("aggregation.methods.neural.training.RULE_STEPS", 10)
