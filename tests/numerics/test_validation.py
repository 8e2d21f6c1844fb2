"""The calibrator, the cross-fit loop and the search for reasons, against NumPy and SciPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from outskirts import _core

RUN, NONE = (1, None), np.empty(0)
Calibrator = _core.validation.Calibrator


def conformal(scores, weights, queries):
    return (1 + (scores >= queries[:, None]) @ weights) / (1 + weights.sum())


def assert_conformal(calibrator, scores, weights, queries):
    """Past the last two rows' worth of weight, the tail may give less."""
    found, counted = calibrator.p_values(queries, RUN), conformal(scores, weights, queries)
    in_bulk = counted > 2.001 / (1 + weights.sum())
    np.testing.assert_allclose(found[in_bulk], counted[in_bulk])
    assert (found <= counted * (1 + 1e-9)).all()


@given(st.integers(0, 999), st.integers(1, 300), st.floats(0.001, 0.9))
def test_p_values_thresholds_and_discoveries(seed, count, rate):
    rng = np.random.default_rng(seed)
    scores, queries = rng.integers(0, 50, count) / 1.0, rng.integers(-2, 70, 99) / 1.0
    weights = rng.uniform(0, 2, count)
    calibrator = Calibrator(scores, weights, False, RUN)
    p_values = calibrator.p_values(queries, RUN)
    assert_conformal(calibrator, scores, weights, queries)
    alarms = p_values <= rate if calibrator.p_value(1e300) <= rate else queries > scores.max()
    np.testing.assert_array_equal(queries > calibrator.threshold(rate), alarms)
    expected = np.flatnonzero(stats.false_discovery_control(p_values) <= rate)
    np.testing.assert_array_equal(calibrator.discoveries(queries, rate, RUN), expected)


@pytest.mark.parametrize("decimals", [1, 12])
@pytest.mark.parametrize("first, step", [(500, 500), (12_000, 100), (1_000, 12_000)])
def test_following_goes_by_the_latest_ten_thousand_scores(rng, decimals, first, step):
    scores = (rng.normal(size=13_000) + np.linspace(0, 3, 13_000)).round(decimals)
    queries, calibrator = np.linspace(0.01, 5.01, 20), Calibrator(scores[:first], NONE, True, RUN)
    for end in range(first + step, len(scores) + 1, step):
        calibrator = calibrator.following(scores[end - step : end], RUN)
        window = scores[:end][-10_000:]
        assert_conformal(calibrator, window, np.ones(len(window)), queries)


@pytest.mark.parametrize("source", [stats.norm(), stats.expon(), stats.lognorm(1), stats.uniform()])
@pytest.mark.parametrize(("count", "rate"), [(20, 0.01), (100, 0.001), (1000, 0.0001)])
def test_the_tail_holds_rates_that_the_rows_cannot_show(source, count, rate, rng):
    samples = source.rvs((300, count), random_state=rng)
    thresholds = [Calibrator(scores, NONE, False, RUN).threshold(rate) for scores in samples]
    assert source.sf(thresholds).mean() < 3 * rate
    assert np.median(thresholds) < 3 * source.isf(rate)


def test_gross_rows_take_a_part_of_the_rate(rng):
    calibrator = Calibrator(scores := rng.normal(size=10_000), NONE, False, RUN)
    for gross, share in [(0, 0.01), (20, 0.008), (500, 0.006)]:
        threshold = calibrator.beside_gross(gross, RUN).threshold(0.01)
        assert (scores > threshold).mean() == pytest.approx(share, abs=0.0004)


def test_pooling_is_calibrating_on_all_but_never_understates_a_p_value(rng):
    scores, queries = rng.normal(size=50_000), np.linspace(-3, 3.7, 200)
    pooled = Calibrator(scores[:300], NONE, False, RUN).pooled(scores[300:], RUN)
    ratios = pooled.p_values(queries, RUN) / conformal(scores, np.ones(50_000), queries)
    assert 1 - 1e-9 < ratios.min() <= ratios.max() < 1.0011
    assert len(pooled.state()["model.scores"]) < 6_000


def test_cross_fitting_takes_the_folds_that_it_is_given(rng):
    folds, values = rng.integers(0, 4, 50), rng.normal(size=50)
    found = _core.validation.cross_fit(
        folds, lambda kept, held: values[held] - values[kept].mean(), RUN
    )
    np.testing.assert_allclose(found, values - [values[folds != fold].mean() for fold in folds])
    with pytest.raises(ZeroDivisionError):
        _core.validation.cross_fit(folds, lambda kept, held: 1 / 0, RUN)


def effects_and_scorings(row, score):
    scorings = []
    usual = np.outer([-2, 0, 2], np.ones(len(row)))
    counting = lambda rows: scorings.append(len(rows)) or score(rows)  # noqa: E731
    return _core.features.column_effects(counting, row[None], usual, [], 3, RUN)[0], sum(scorings)


@pytest.mark.parametrize("columns", [5, 32, 300, 5000])
def test_a_rows_strongest_cells_are_found_in_logarithmically_many_scorings(columns, rng):
    # Only a few columns count, and their cells are not the row's farthest.
    row, weights = rng.normal(size=columns), np.full(columns, 1e-4)
    causes = rng.choice(columns, 3, replace=False)
    row[causes], weights[causes] = [1.3, -1.2, 1.1], 1
    effects, scorings = effects_and_scorings(row, lambda rows: rows**2 @ weights)
    np.testing.assert_array_equal(np.argsort(-effects)[:3], causes)
    np.testing.assert_allclose(effects[causes], row[causes] ** 2)
    assert scorings <= 2 + 64 * max(np.log2(columns) - 3, 1)
