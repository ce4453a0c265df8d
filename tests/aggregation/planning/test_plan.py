import numpy as np
import pytest

from aggregation.planning import Plan, Strategy, advice, plan_charts
from aggregation.planning.plan import Curve

SIZES = np.array([1, 10, 100, 1000])
MEDIAN, PIVOT = Strategy("private", "median"), Strategy("surprisingly_popular", "minimal_pivot")


def plan_of(plain, costly, target=None, doubt=0):
    curves = {
        MEDIAN: Curve(np.array(plain), np.array(plain) + doubt * np.array([[-1], [0], [1]])),
        PIVOT: Curve(np.array(costly), np.array([costly] * 3)),
    }
    return Plan(SIZES, curves, ("simulated",) * 4, "error", target)


def test_a_curve_levels_off_only_if_nothing_larger_is_much_better():
    plan = plan_of([1, 0.52, 0.5, 0.5], [1, 1, 0.3, 0.1])
    assert plan.levels_off_at(MEDIAN) == 10
    assert plan.levels_off_at(PIVOT) is None
    assert "stop helping at about 10" in advice(plan)[-1]


def test_the_people_for_a_target_are_interpolated_and_must_stay_within_it():
    plan = plan_of([1, 0.1, 0.3, 0.5], SIZES**-0.5, target=0.2)
    assert plan.people_for_target(PIVOT) == 25
    assert plan.people_for_target(MEDIAN) is None
    assert plan.recommended == PIVOT


def test_extra_pages_count_against_a_protocol():
    assert plan_of(SIZES**-0.5, 0.8 * SIZES**-0.5, target=0.1).recommended == MEDIAN
    assert plan_of(SIZES**-0.5, 0.6 * SIZES**-0.5, target=0.1).recommended == PIVOT


@pytest.mark.parametrize(
    ("last", "doubt", "expected"), [(0.48, 0, MEDIAN), (0.3, 0, PIVOT), (0.3, 0.4, MEDIAN)]
)
def test_a_longer_protocol_has_to_be_clearly_better(last, doubt, expected):
    assert plan_of([1, 0.6, 0.5, 0.5], [1, 0.6, 0.5, last], doubt=doubt).recommended == expected


def test_a_target_out_of_reach_is_said_to_be():
    assert "nothing reaches an error of 0.1" in advice(plan_of([1] * 4, [0.5] * 4, target=0.1))[0]


def test_every_method_is_drawn_beside_the_plain_one():
    charts = plan_charts(plan_of([1, 0.6, 0.5, 0.5], [1, 0.6, 0.4, 0.3], target=0.45))
    assert [[layer["label"] for layer in chart["layers"]] for chart in charts] == [
        ["median", "target"],
        ["median (private)", "minimal_pivot", "target"],
    ]
    assert charts[1]["layers"][1]["y"] == [1, 0.6, 0.4, 0.3]
