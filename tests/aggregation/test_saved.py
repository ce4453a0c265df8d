import json
import pickle

import pytest

from aggregation import InputError, NotApplicable, saved
from tests.aggregation.contract import assert_same, simulated

RESPONSES, QUESTIONS = simulated("probability", 12, 4)


def fitted(method="select_crowd", **options):
    return saved.fit(RESPONSES, method, questions=QUESTIONS, **options)


def apply(aggregator):
    return aggregator.apply(RESPONSES, questions=QUESTIONS)


def test_a_file_gives_the_same_result_however_a_store_respells_it(tmp_path):
    aggregator, path = fitted(size=2), tmp_path / "model.json"
    aggregator.save(path)
    respelt = json.dumps(json.loads(path.read_text()), indent=2, sort_keys=True)
    path.write_text(respelt.replace('"neutral": 1.0', '"neutral": 1'), encoding="utf-8-sig")
    assert_same(apply(aggregator), apply(saved.load(path)))


def test_questions_that_it_was_trained_on_say_so():
    rows = apply(fitted()).estimates
    assert rows["note"].str.contains("no honest test").equals(QUESTIONS["truth"].notna())
    assert rows["trained_on"].equals(QUESTIONS["truth"].notna())
    assert "trained_on" not in apply(fitted("extremized", factor=2)).estimates


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:-20], "cannot be read as JSON"),
        (lambda text: "", "cannot be read as JSON"),
        (lambda text: "[]", "not a saved aggregator"),
        (lambda text: text.replace('"size": 5', '"size": 3'), "damaged or was edited"),
        (lambda text: text.replace('"size": 5', '"size": NaN'), "damaged or was edited"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "format version 2"),
    ],
)
def test_a_damaged_file_is_refused_by_name(tmp_path, change, message):
    path = tmp_path / "model.json"
    path.write_text(change(json.dumps(fitted().to_dict())))
    with pytest.raises(InputError, match=rf"model\.json.*{message}"):
        saved.load(path)


def places(value):
    """Every container in a model with one of its keys; of long ones, the last few."""
    keys = list(value) if isinstance(value, dict) else list(range(len(value)))[-2:]
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@pytest.mark.parametrize(
    "method", ["select_crowd", "debiased", "extremized", "covariance_weighted"]
)
def test_a_malformed_model_is_refused_even_with_a_matching_checksum(method):
    aggregator = fitted(method)
    for container, key in places(aggregator.models["probability"]):
        kept, container[key] = container[key], [[None]]
        with pytest.raises(InputError, match="damaged"):
            saved.from_dict(aggregator.to_dict())
        container[key] = kept


def test_pickles_missing_files_and_huge_files_are_refused(tmp_path, monkeypatch):
    path = tmp_path / "model.pkl"
    with pytest.raises(InputError, match="cannot be read"):
        saved.load(path)
    path.write_bytes(pickle.dumps({"format": saved.FORMAT}))
    with pytest.raises(InputError, match="not a saved aggregator"):
        saved.load(path)
    monkeypatch.setattr(saved, "LARGEST_FILE", 10)
    with pytest.raises(InputError, match="limit"):
        saved.load(path)


def test_only_what_learns_is_fitted_and_only_on_its_own_kind():
    with pytest.raises(InputError, match=r"nothing to fit.*debiased"):
        fitted("median")
    with pytest.raises(InputError, match="no option 'sise'"):
        fitted(sise=3)
    responses, questions = simulated("choice")
    with pytest.raises(NotApplicable, match="for probability questions"):
        fitted().apply(responses, questions=questions)
