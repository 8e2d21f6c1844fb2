"""What every detector's alarms must withstand: gross rows, few rows and dependent rows."""

import numpy as np
import pytest
from scipy.signal import lfilter

import outskirts
from estimators import DETECTORS, each

QUICK = [outskirts.Detector, outskirts.KNN, outskirts.KDE, outskirts.SVDD, outskirts.CBOD]


def made(kind):
    return kind(false_alarm_rate=0.01)


def alarm_share(model, rows):
    return np.mean(model.predict(rows) == -1)


def related_rows(count, rng):
    X = rng.normal(size=(count, 4))
    X[:, 1] = X[:, 0] + 0.05 * X[:, 1]
    return X


def gross_rows(shape, count, rng):
    X, signs = related_rows(count, rng), rng.choice([-1, 1], count)
    if shape == "identical":
        X[:] = 30
    elif shape == "scattered":
        X[np.arange(count), rng.integers(4, size=count)] = signs * rng.uniform(20, 50, count)
    else:
        X[:, 1] += signs * rng.uniform(1.5, 2.5, count)
    return X


@each(DETECTORS)
@pytest.mark.parametrize("shape", ["identical", "scattered", "broken relation"])
def test_a_fifth_of_gross_rows_is_marked_and_hides_no_later_one(kind, shape, rng):
    model = made(kind)
    verdicts = model.fit_predict(np.r_[gross_rows(shape, 100, rng), related_rows(400, rng)])
    assert (verdicts[:100] == -1).all()
    assert (verdicts[100:] == -1).mean() < 0.02
    assert alarm_share(model, gross_rows(shape, 50, rng)) == 1
    assert alarm_share(model, related_rows(500, rng)) < 0.03
    if not kind.traits.blind_along_main_axes:
        assert alarm_share(model, related_rows(20, rng) + 12 * np.eye(4)[3]) == 1


def test_select_finds_gross_rows_however_few(rng):
    model = outskirts.KNN().fit(rng.normal(size=(300, 3)))
    new = rng.normal(size=(5000, 3))
    new[7] = 40
    assert np.flatnonzero(model.select(new)).tolist() == [7]


def test_a_far_group_is_normal_if_it_is_large_or_was_cleared(rng):
    X = rng.normal(size=(1000, 3))
    X[:100] += 30
    cleared = np.where(np.arange(1000) < 20, 1, np.nan)
    assert (outskirts.Detector().fit_predict(X, cleared)[:100] == -1).mean() < 0.2
    X[100:300] += 30
    assert (outskirts.Detector().fit_predict(X) == -1).mean() < 0.02


@pytest.mark.parametrize("count", [30, 3000])
def test_long_tails_are_not_gross(count):
    tables = (np.random.default_rng(seed).lognormal(size=(count, 5)) for seed in range(20))
    assert np.mean([outskirts.KNN().fit_predict(X) == -1 for X in tables]) < 0.015


@each(DETECTORS)
def test_twenty_rows_show_a_gross_one_and_noise_shows_few(kind):
    own, new = [], []
    for seed in range(10):
        rng, model = np.random.default_rng(seed), made(kind)
        X = rng.normal(size=(20, 3))
        own.append(model.fit_predict(X) == -1)
        new.append(alarm_share(model, rng.normal(size=(50, 3))))
        X[0, seed % 3] = 20
        assert model.fit_predict(X)[0] == -1
    assert np.mean(own) <= 0.02
    assert np.mean(new) < 0.05


def dependent_rows(dependence, rng):
    """Rows to fit on, and their groups where those must be named."""
    if dependence == "copies":
        return rng.permutation(np.repeat(rng.normal(size=(200, 5)), 5, axis=0)), None
    if dependence == "groups":
        groups = rng.integers(50, size=1000)
        X = rng.normal(size=(50, 5))[groups] + 0.1 * rng.normal(size=(1000, 5))
        return X, [f"card {group}" for group in groups]
    return lfilter([(1 - 0.95**2) ** 0.5], [1, -0.95], rng.normal(size=(1600, 5)), 0)[100:], None


@each(QUICK)
@pytest.mark.parametrize("dependence", ["copies", "groups", "series"])
def test_dependent_rows_keep_the_false_alarm_rate(kind, dependence):
    shares = []
    for rng in map(np.random.default_rng, range(4)):
        X, groups = dependent_rows(dependence, rng)
        model = made(kind).fit(X, groups=groups)
        shares.append(alarm_share(model, rng.normal(size=(2000, 5))))
        assert alarm_share(model, np.full((1, 5), 9)) == 1
    assert np.mean(shares) < 0.025


def test_a_shuffled_series_is_noticed_by_its_times(rng):
    shares = []
    for _ in range(4):
        X, order = dependent_rows("series", rng)[0], rng.permutation(1500)
        at = np.datetime64("2024-01-01") + order
        model = outskirts.KNN().fit({"at": at} | dict(zip("abcde", X[order].T, strict=True)))
        new = dict(zip("abcde", rng.normal(size=(5, 1500)), strict=True))
        shares.append(alarm_share(model, {"at": at} | new))
    assert np.mean(shares) < 0.025


def test_a_table_that_is_merely_sorted_is_no_series(rng):
    X = rng.normal(size=(1000, 3))
    X = X[np.argsort(X[:, 0])]
    model = outskirts.KNN().fit(X)
    np.testing.assert_array_equal(model.held_out_scores_, model.outlier_scores_)


@each([outskirts.Detector, outskirts.KNN])
def test_groups_of_another_length_are_refused(kind, rng):
    with pytest.raises(ValueError, match="groups"):
        kind().fit(rng.normal(size=(50, 2)), groups=[1, 2])
