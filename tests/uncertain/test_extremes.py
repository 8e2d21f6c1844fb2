"""Odd sizes and values end in sensible numbers or a ValueError, and long calls can be cancelled."""

import contextlib
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import outskirts
from outskirts import _core
from outskirts.uncertain import FDBSCAN, TSVC, DensityOutliers, UncertainArray, join, range_query

SIZES = st.sampled_from([0, 5e-324, 1e-160, 1e-9, 0.3, 1, 2, 1e9, 1e150])


@st.composite
def extreme_arrays(draw):
    shape = draw(st.integers(2, 12)), draw(st.integers(1, 3))
    values = draw(arrays(float, shape, elements=SIZES | SIZES.map(lambda size: -size)))
    errors = draw(arrays(float, shape, elements=SIZES))
    return UncertainArray(values, errors, draw(st.sampled_from(["gaussian", "uniform"])))


@given(extreme_arrays(), SIZES.filter(bool), st.booleans())
def test_results_are_finite_and_probabilities_in_range(rows, eps, scale):
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        model = DensityOutliers(scale=scale).fit(rows)
        assert np.isfinite([model.outlier_scores_, model.outlier_score(rows[::-1])]).all()
        classifier = TSVC(scale=scale, max_iter=1000).fit(rows, np.arange(len(rows)) % 2)
        assert np.isfinite(classifier.decision_function(rows)).all()
    for probabilities in (
        model.eta_probabilities_,
        FDBSCAN(eps, 2).fit(rows).core_probabilities_,
        join(rows, rows, eps, 1e-9).probabilities,
        range_query(rows, -eps, np.inf, 1e-9).probabilities,
    ):
        assert ((probabilities >= 0) & (probabilities <= 1)).all()


def test_each_damaged_field_of_a_model_is_refused_or_harmless(rng):
    X, run = rng.normal(size=(100, 2)), (1, None)
    density, function = (
        DensityOutliers().fit(X)._pipeline.detector.model,
        TSVC().fit(X, X[:, 0] > 0)._functions[0],
    )
    for model, use in ((density, "score"), (function, "at")):
        state = model.state()
        for name, field in state.items():
            for damaged in (field[:-1], field * 0, field + 7, np.r_[field, field]):
                with contextlib.suppress(ValueError):
                    copy = type(model).from_state(state | {name: damaged})
                    assert getattr(copy, use)(X, run).shape == (100,)


def test_the_core_checks_what_it_is_given():
    X, run = np.zeros((3, 2)), (1, None)
    for errors in (X[:2], X[:, :1], X - 1, X + np.nan):
        with pytest.raises(ValueError, match="rror"):
            _core.uncertain.SpatialIndex((X, errors, False), run)
    for ends, items in (([3], [0, 1]), ([2, 1, 2], [0, 1]), ([2], [0, 2])):
        with pytest.raises(ValueError, match=r"disagree|must exist"):
            _core.uncertain.frequent_itemsets(ends, items, [1, 1], 2, 1, 10, run)


@pytest.mark.parametrize("kind", [DensityOutliers, FDBSCAN, TSVC])
def test_a_progress_callback_can_cancel(kind, rng):
    rows = UncertainArray(rng.normal(size=(20_000, 5)), 0.5)
    with pytest.raises(outskirts.Cancelled):
        kind(progress=lambda stage, fraction: False).fit(rows, rows.values[:, 0] > 0)
