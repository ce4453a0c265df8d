import io
import json
from xml.etree import ElementTree

import pandas as pd
import pytest
from click.testing import CliRunner

from aggregation.simulation import make_tasks, simulate
from crowdlab.cli import main


def plan(*arguments):
    return CliRunner().invoke(main, ["plan", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def pilot(tmp_path):
    tables = simulate(make_tasks(12), 15, protocol="resistant")
    for name, frame in tables._asdict().items():
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
    return tmp_path / "responses.csv", tmp_path / "questions.csv"


def test_a_stated_accuracy_gives_the_people_needed():
    result = plan("--accuracy", 0.7, "--target", 0.05)
    assert ["5", "0.163"] in [line.split() for line in result.stdout.splitlines()]
    assert "takes 17 people" in result.stdout
    assert "Assumed" in result.stderr


def test_stated_traits_are_used_and_the_data_is_alone_on_standard_output():
    stated = ["--scale", "linear", "--textbook", "--noise", 1, "--bias", 30]
    result = plan(*stated, "--method", "mean", "--sizes", "5, 20", "--format", "json")
    rows = json.loads(result.stdout)
    assert [row["people"] for row in rows] == [1, 5, 20]
    assert [row["error"] for row in rows] == pytest.approx([30] * 3, abs=0.2)
    assert "a crowd does not help" in result.stderr


def test_a_pilot_gives_a_table_and_a_plot(pilot, tmp_path):
    plot = tmp_path / "new" / "plan.svg"
    options = ["--method", "median", "--format", "csv", "--plot", plot]
    table = pd.read_csv(io.StringIO(plan(pilot[0], "--questions", pilot[1], *options).stdout))
    assert set(table["basis"][table["people"] <= 15]) == {"measured"}
    assert set(table["basis"][table["people"] > 15]) == {"extrapolated"}
    texts = set(ElementTree.parse(plot).getroot().itertext())
    assert {"Protocol private (from the pilot)", "median of revised", "extrapolated"} <= texts


def test_a_pilot_without_truths_says_what_it_cannot_tell(pilot):
    result = plan(pilot[0], "--method", "mean")
    assert result.stdout.startswith("Sampling error only")
    assert "Use the" not in result.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--sizes 1,000", "whole numbers"),
        ("--informed 30", "informed must be from 0 to 1"),
        ("--noise nan", "noise must be"),
        ("--accuracy 0.3", "guessing"),
        ("--kind choice --noise 1", "--noise does not apply"),
        ("--hit 0.3", "needs both"),
        ("--hit 0.1 --false-alarm 0.2", "hit must be greater"),
        ("--method medain", "Did you mean median"),
        ("--plot plan.gif", ".svg or .png"),
    ],
)
def test_a_mistake_gets_one_message(arguments, message):
    result = plan(*arguments.split())
    assert result.exit_code != 0
    assert message in result.stderr


def test_assumptions_are_not_silently_dropped_for_a_pilot(pilot):
    assert "--bias does not apply to a plan from a pilot" in plan(pilot[0], "--bias", 0).stderr
