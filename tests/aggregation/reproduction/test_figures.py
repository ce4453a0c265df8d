import numpy as np
import pandas as pd
import pytest

from aggregation import InputError, NotApplicable, as_table, read_responses
from aggregation.plots import chart_data
from aggregation.reproduction import reproduce, voting
from aggregation.reproduction.exhibit import printed


def ours(exhibit):
    return {claim.quantity: claim.ours for claim in exhibit.claims}


def advice_table(**columns):
    responses = pd.DataFrame(
        {"question": "q", "participant": list("abcd"), "answer": [10, 40, 70, 130]}
    ).assign(cue=100, revised=[10, 100, 85, 130], **columns)
    asked = {"question": ["q"], "kind": "number", "scale": "linear", "truth": 100}
    return as_table(responses, pd.DataFrame(asked))


def test_the_theory_agrees_with_the_paper_but_for_its_one_slip(monkeypatch):
    monkeypatch.setattr(voting, "CASES", 300)
    claims = [claim for part in reproduce(["2", "3", "5", "A1"]) for claim in part.claims]
    others = [(claim.paper, claim.ours) for claim in claims if claim.verdict != "agrees"]
    assert others == [("37", "38")]
    assert len(claims) > 25


def test_a_number_agrees_to_the_digits_that_the_paper_prints():
    assert printed("", "1.6", 1.573).verdict == "agrees"
    assert printed("", "0.50", 0.52).verdict == "differs"


def test_figure_1_shows_what_its_titles_say():
    (figure,) = reproduce(["1"])
    points = [panel["layers"][0] for panel in figure.panels[3:6]]
    correlations = [np.corrcoef(layer["x"], layer["y"])[0, 1] for layer in points]
    assert correlations == pytest.approx([0, -0.9, 0], abs=0.15)
    assert [panel["title"][0] for panel in figure.panels] == list("ABCDEFGHI")


def test_every_panel_without_the_papers_data_says_where_its_own_came_from():
    for tables, source in (
        ({}, "simulated"),
        ({"estimates": advice_table(), "advice": advice_table()}, "your table"),
    ):
        for exhibit in reproduce(["4", "6"], **tables):
            assert exhibit.source == source
            assert all(panel["title"].endswith(f"({source})") for panel in exhibit.panels)
            assert {claim.verdict for claim in exhibit.claims} == {"other data"}


def test_figure_4_plots_the_means_of_a_users_table(data_dir):
    folder = data_dir / "lee_years"
    table = read_responses(folder / "responses.csv", folder / "questions.csv")
    means = pd.read_csv(folder / "responses.csv").groupby("question")["answer"].mean()
    (figure,) = reproduce(["4"], estimates=table)
    assert sorted(chart_data(figure.panels[0])["y"].dropna()) == pytest.approx(sorted(means))


def test_figure_6_averages_with_the_advisers_that_the_condition_names():
    (figure,) = reproduce(["6"], advice=advice_table(condition="2 advisers"))
    assert [panel["title"] for panel in figure.panels] == ["2 advisers (your table)"]
    assert ours(figure)["Kept their answer, or took an adviser's"] == "75%"
    assert ours(figure)["Averaging has the lower mean error"] == "yes: people 33.8, averaging 17.5"


def test_figure_6_otherwise_draws_advisers_and_says_so():
    (figure,) = reproduce(["6"], advice=advice_table(condition="2"))
    assert len(figure.panels) == 3
    assert "drawn at random" in figure.caption


def test_tables_that_lack_something_are_refused():
    bare = advice_table().responses[["question", "participant", "answer"]]
    with pytest.raises(NotApplicable, match="`truth`"):
        reproduce(["4"], estimates=bare)
    with pytest.raises(NotApplicable, match="`revised`"):
        reproduce(["6"], advice=as_table(bare, pd.DataFrame({"question": ["q"], "truth": [1]})))
    with pytest.raises(InputError, match="no figure '8'"):
        reproduce(["8"])
