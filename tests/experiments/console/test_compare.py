"""`crowdlab compare` and `crowdlab fit`."""

import io
import json

import pandas as pd
import pytest
from click.testing import CliRunner

from crowdlab.cli import main
from tests.aggregation.contract import simulated

FILES = "responses.csv --questions questions.csv"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    responses, questions = simulated("probability", 12)
    responses.to_csv("responses.csv", index=False)
    questions.assign(study=["one", "two"] * 6).to_csv("questions.csv", index=False)


def crowdlab(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


def test_compare_prints_each_study_and_says_what_it_left_out():
    done = crowdlab(f"compare {FILES}")
    assert done.exit_code == 0
    assert "11 probability questions, by Brier score (lower is better)" in done.stdout
    assert "Study two: 5 probability" in done.stdout
    assert "extremized" in done.stdout
    assert "neural: too few questions" in " ".join(done.stderr.split())


def test_csv_and_json_hold_the_same_rows():
    line = f"compare {FILES} --method median,mean --cost log_score --format"
    table = pd.read_csv(io.StringIO(crowdlab(f"{line} csv").stdout))
    records = json.loads(crowdlab(f"{line} json").stdout)
    assert [row["score"] for row in records] == pytest.approx(table["score"].tolist())
    assert [row["study"] for row in records] == [None] * 3 + ["one"] * 3 + ["two"] * 3
    assert len(json.loads(crowdlab(f"{line} json --by question").stdout)) == 33


def test_a_fitted_file_is_applied_by_aggregate():
    done = crowdlab(f"fit {FILES} --method select_crowd --option size=2 --out best.json")
    assert "Fitted select_crowd on 11 probability questions" in done.stdout
    rows = json.loads(crowdlab("aggregate responses.csv --model best.json --format json").stdout)
    assert {row["n"] for row in rows} == {2}
    assert ["honest" in row["note"] for row in rows] == [True] * 11 + [False]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("compare responses.csv", "truth column"),
        (f"compare {FILES} --cost brire", "Did you mean brier?"),
        (f"fit {FILES} --method mean --out m.json", "nothing to fit"),
        (f"fit {FILES} --method debiased --out responses.csv", "holds the data"),
        (f"fit {FILES} --method debiased --out nowhere/m.json", "folder that exists"),
        (f"fit {FILES} --method debiased --out m.json --option base", "NAME=VALUE"),
        ("fit responses.csv --method debiased --out m.json", "at least 4"),
    ],
)
def test_a_mistake_gets_one_clear_message(line, message):
    done = crowdlab(line)
    assert (done.exit_code, done.stdout) == (1, "")
    assert message in done.stderr
