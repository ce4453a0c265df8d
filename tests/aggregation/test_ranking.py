import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

from aggregation import InputError
from aggregation.ranking import rank_ideas

PAIRS = st.lists(st.permutations("abcdef").map(lambda ideas: ideas[:2]), min_size=1, max_size=30)


def ranked(pairs, **options):
    votes = pd.DataFrame(map(tuple, pairs), columns=["winner", "loser"])
    return rank_ideas(votes, **options).set_index("idea")


def test_with_many_votes_the_score_is_the_share_of_wins_with_its_binomial_interval():
    best = ranked(["ab"] * 7500 + ["ba"] * 2500).loc["a"]
    assert best[["score", "lower", "upper"]].tolist() == pytest.approx(
        [0.75, 0.7429, 0.7571], abs=3e-4
    )


def test_beating_the_strong_counts_for_more():
    found = ranked(["sw"] * 20 + ["as"] * 6 + ["sa"] * 2 + ["bw"] * 6 + ["wb"] * 2)
    assert found.at["a", "score"] > found.at["b", "score"]


def test_an_idea_that_never_lost_leads_without_being_certain():
    best = ranked(["ab"] * 500 + ["bc", "cb"]).iloc[0]
    assert (best.name, best["note"]) == ("a", "It never lost.")
    assert best["lower"] < best["score"] < best["upper"] < 1


def test_unlinked_and_unvoted_ideas_are_named_and_not_placed_with_false_precision():
    found = ranked(["ab", "ba", "bc", "cb", "xy", "yx"] * 300, ideas=["z"])
    assert found["component"].dropna().to_dict() == {"a": 1, "b": 1, "c": 1, "x": 2, "y": 2}
    assert found.at["x", "upper"] - found.at["x", "lower"] > 0.2
    assert (found.index[-1], found.at["z", "note"]) == ("z", "No votes yet.")
    assert ranked([], ideas=["z"])["score"].isna().all()


def test_votes_that_repeat_one_persons_taste_widen_the_interval():
    votes = pd.DataFrame([(n, *("ab" if n % 3 else "ba")) for n in range(12)] * 20)
    votes.columns = ["participant", "winner", "loser"]
    together, apart = (rank_ideas(v).iloc[0] for v in (votes, votes[["winner", "loser"]]))
    assert together["upper"] - together["lower"] > 3 * (apart["upper"] - apart["lower"])


def test_intervals_cover_the_true_scores():
    chance, covered = np.random.default_rng(0), []
    for _ in range(40):
        strength = chance.normal(size=12)
        pairs = np.array([chance.choice(12, 2, replace=False) for _ in range(200)])
        upset = chance.random(200) > special.expit(strength[pairs[:, 0]] - strength[pairs[:, 1]])
        found = ranked(np.where(upset[:, None], pairs[:, ::-1], pairs)).sort_index()
        truth = (special.expit(strength[:, None] - strength).sum(axis=1) - 0.5) / 11
        covered.extend((found["lower"] <= truth) & (truth <= found["upper"]))
    assert 0.86 <= np.mean(covered) <= 0.94


@given(PAIRS)
def test_scores_average_a_half_whatever_the_order_and_the_names(pairs):
    found = ranked(pairs)
    renamed = ranked([[-ord(idea) for idea in pair] for pair in reversed(pairs)])
    assert found["score"].mean() == pytest.approx(0.5)
    assert ((found["lower"] > 0) & (found["upper"] < 1)).all()
    for idea, row in found.iterrows():
        other = renamed.loc[-ord(idea)]
        assert (other["score"], other["upper"]) == pytest.approx((row["score"], row["upper"]))


def test_bad_votes_are_refused():
    with pytest.raises(InputError, match="same idea"):
        ranked(["aa"])
    with pytest.raises(InputError, match="column called loser"):
        rank_ideas(pd.DataFrame({"winner": ["a"]}))
