import numpy as np
import pytest

from aggregation import InputError, theory
from aggregation.planning import Strategy, assume, plan_for_detection, plan_from_assumptions
from aggregation.simulation import Traits


def error(plan, method, protocol="private"):
    return plan.curves[Strategy(protocol, method)].error


def test_the_simulated_mean_has_the_error_that_theory_gives():
    traits = assume(textbook=True, noise=40, bias=10, correlation=0.2)
    plan = plan_from_assumptions(
        traits, scale="linear", sizes=[5, 50, 200], methods=["mean"], cost="squared"
    )
    exact = theory.correlated_mean_error(plan.sizes, sd=40, correlation=0.2, bias=10)
    assert error(plan, "mean") == pytest.approx(exact, rel=0.15)
    assert plan.levels_off_at(Strategy("private", "mean")) == 50
    assert plan.table.eval("lower < error < upper").all()


def test_independent_unbiased_people_never_stop_helping():
    plan = plan_from_assumptions(assume(textbook=True), sizes=[25, 100], methods=["geometric_mean"])
    expected = 0.35 * np.sqrt(2 / np.pi / plan.sizes)
    assert error(plan, "geometric_mean") == pytest.approx(expected, rel=0.1)
    assert plan.table["levels_off_at"].isna().all()


def test_a_jury_is_planned_exactly():
    plan = plan_from_assumptions(assume("choice", accuracy=0.7), kind="choice", target=0.05)
    assert error(plan, "majority")[:3] == pytest.approx([0.3, 0.216, 0.16308])
    assert plan.people_for_target(plan.recommended) == 17
    assert theory.condorcet(16, 0.7) < 0.95 < theory.condorcet(17, 0.7)


def test_the_simulated_jury_agrees_with_the_exact_one():
    traits = assume("choice", accuracy=0.19, options=10)
    shape = {"kind": "choice", "options": 10, "distractors": 8, "sizes": [5, 20]}
    exact = error(plan_from_assumptions(traits, **shape), "credible_vote")
    assert exact[1:] == pytest.approx([1 - 0.654829, 1 - 0.801899], abs=1e-6)
    simulated = plan_from_assumptions(traits, methods=["credible_vote"], **shape)
    assert error(simulated, "credible_vote") == pytest.approx(exact, abs=0.05)


def test_detection_is_planned_exactly():
    plan = plan_for_detection(false_alarm=0.05, hit=0.3, sizes=[50])
    assert error(plan, "quorum")[-1] == pytest.approx(1 - 0.994774, abs=1e-6)
    assert error(plan, "full_vote")[-1] == pytest.approx(1 - 0.538472, abs=1e-6)
    assert plan.recommended.method == "quorum"


@pytest.mark.parametrize(
    ("misleading", "protocol"), [(0, "private"), (0.4, "surprisingly_popular")]
)
def test_predictions_are_recommended_only_where_questions_mislead(misleading, protocol):
    traits = Traits(misleading=misleading, correlation=0)
    methods = ["majority", "surprisingly_popular"]
    plan = plan_from_assumptions(traits, kind="choice", sizes=[100], methods=methods)
    assert plan.recommended.protocol == protocol
    assert error(plan, "majority")[-1] == pytest.approx(misleading, abs=0.03)


@pytest.mark.parametrize("kind", ["number", "choice", "probability"])
def test_the_usual_methods_all_have_an_error_even_for_one_person(kind):
    plan = plan_from_assumptions(kind=kind, sizes=[2], length=120)
    assert set(plan.table["protocol"]) == {
        "private",
        "resistant",
        "surprisingly_popular",
        "combined",
    }
    assert np.isfinite(plan.table["error"]).all()


def test_unstated_errors_grow_with_the_noise():
    traits = assume(noise=35, bias=2)
    assert (traits.bias, traits.lure, traits.informed_noise) == pytest.approx((2, 100, 8))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sizes": [0]}, "whole numbers from 1"),
        ({"sizes": range(1, 30)}, "from 1 to 20"),
        ({"sizes": [10_000], "length": 500}, "too large"),
        ({"target": 0}, "above 0"),
        ({"methods": ["majority"]}, "does not apply"),
        ({"methods": ["weighted"]}, "needs weights"),
        ({"methods": ["mean"], "protocols": ["combined"]}, "None of these"),
        ({"cost": "accuracy"}, "does not apply"),
        ({"traits": Traits(noise=30)}, "use the linear scale"),
        ({"kind": "choice", "distractors": 1}, "leave two"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        plan_from_assumptions(**arguments)
