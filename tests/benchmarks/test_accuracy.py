import pandas as pd
import pytest

from benchmarks.accuracy import SECOND_STAGE_SETS, DataSet, targets


def test_the_default_meets_its_targets_on_estimates_with_a_second_stage(data_dir):
    judged = list(targets({name: DataSet.read(data_dir / name) for name in SECOND_STAGE_SETS}))
    assert len(judged) == len(SECOND_STAGE_SETS) + 1
    assert [target for target in judged if not target[-1]] == []


@pytest.mark.parametrize(
    ("name", "method"),
    [
        ("lorenz2011", "median"),
        ("lorenz2011", "mean"),
        ("becker2017", "geometric_mean"),
        ("palley_calories", "minimal_pivot"),
        ("replicats", "median"),
        ("prelec2017", "majority"),
    ],
)
def test_scores_agree_with_the_reference_figures(data_dir, name, method):
    reference = pd.read_csv(data_dir / "baselines.csv").query(
        "set == @name and study == 'all' and method == @method "
        "and metric in ('log_error', 'brier', 'accuracy')"
    )
    found = DataSet.read(data_dir / name).scores(method).mean()
    assert found == pytest.approx(reference["value"].item(), rel=1e-5)
