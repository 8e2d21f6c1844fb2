import numpy as np
import pytest

from estimators import DETECTORS, each
from outskirts import core


@each(DETECTORS)
@pytest.mark.parametrize("name", ["pima", "wilt"])
def test_raw_columns_of_unequal_scale_leave_fresh_normal_rows_normal(kind, name, data_folder, rng):
    with np.load(data_folder / "sets" / f"{name}.npz") as arrays:
        X, fresh = np.split(rng.permutation(arrays["X"][arrays["y"] == 0])[:500], 2)
    assert np.mean(kind(false_alarm_rate=0.02).fit(X).predict(fresh) == -1) < 0.07


def test_the_solver_ends_when_its_free_variables_span_many_blocks(data_folder, rng):
    with np.load(data_folder / "sets" / "cover.npz") as arrays:
        X = rng.permutation(arrays["X"].astype(float))[:50_000]
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    assert core.solve_dual(X, 0, 1 / 5000, gamma=1.0).stop_reason == "converged"
