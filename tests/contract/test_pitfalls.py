"""Faults that other outlier libraries have, ruled out for every detector."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

from estimators import DETECTORS, STREAMING, each, labelled_rows


def without(*traits):
    return [kind for kind in DETECTORS if not any(getattr(kind.traits, t) for t in traits)]


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, atol=2e-3 * np.std(expected), rtol=1e-4)


@each(DETECTORS)
@pytest.mark.parametrize("scale", [True, False])
def test_a_large_offset_changes_nothing(kind, scale):
    X, y = labelled_rows()
    X = np.round(X * 1024) / 1024
    shifted = X + np.array([1.7e9, 0, -3e8, 0])
    expected, found = kind(scale=scale).fit(X, y), kind(scale=scale).fit(shifted, y)
    assert_close(found.outlier_scores_, expected.outlier_scores_)
    assert_close(found.outlier_score(shifted + 0.25), expected.outlier_score(X + 0.25))


@each(DETECTORS)
def test_no_default_result_depends_on_a_unit(kind):
    X, y = labelled_rows()
    units = np.array([1e-6, 1, 1000, 3e7])
    expected, found = kind().fit(X, y), kind().fit(X * units, y)
    assert_close(found.outlier_scores_, expected.outlier_scores_)
    assert_close(found.outlier_score((X + 0.1) * units), expected.outlier_score(X + 0.1))


@each(DETECTORS)
def test_one_wild_cell_ranks_first_and_leaves_the_others_in_order(kind):
    X, y = labelled_rows(600)
    y = None if kind.traits.flags_outrank_distance else y
    before = kind().fit(X, y).outlier_scores_
    X[-1, 1] = 1e12
    after = kind().fit(X, y).outlier_scores_
    assert spearmanr(before[:-1], after[:-1]).statistic > 0.85
    assert kind.traits.bounded_score or after[-1] == after.max()


@each(DETECTORS)
def test_fresh_normal_rows_raise_alarms_at_about_the_rate_asked(kind, rng):
    X, fresh = rng.normal(size=(2, 1500, 20))
    share = np.mean(kind(false_alarm_rate=0.1).fit(X).predict(fresh) == -1)
    assert 0.05 < share < 0.14


@each(DETECTORS)
def test_the_rate_also_holds_with_few_rows_and_many_columns(kind, rng):
    model = kind(false_alarm_rate=0.05)
    shares = [
        np.mean(model.fit(X[:100]).predict(X[100:]) == -1) for X in rng.normal(size=(8, 300, 30))
    ]
    assert np.mean(shares) < 0.09


@each(without("bounded_score", "dense_is_normal"))
def test_a_small_far_cluster_ranks_first(kind, rng):
    X = np.r_[rng.normal(size=(200, 3)), rng.normal([15, -12, 14], 0.1, size=(4, 3))]
    assert set(np.argsort(kind().fit(X).outlier_scores_)[-4:]) == {200, 201, 202, 203}


@each(DETECTORS)
def test_rows_far_out_along_the_main_axis_are_found_unless_a_trait_says_otherwise(kind, rng):
    X = 0.3 * rng.normal(size=(600, 4)) + rng.normal(size=(600, 1))
    model = kind().fit(X)
    far = X.mean(axis=0) + np.outer([-9, -7, 7, 9], X.std(axis=0))
    is_found = model.predict(far) == -1
    assert not is_found.any() if kind.traits.blind_along_main_axes else is_found.all()


@each(DETECTORS)
def test_a_score_does_not_depend_on_the_batch(kind):
    X, y = labelled_rows()
    model, row = kind().fit(X, y), X[:1] + 0.5
    crowd = model.outlier_score(np.r_[X[:37], np.repeat(row, 200, axis=0)])
    np.testing.assert_array_equal(crowd[37:], model.outlier_score(row)[0])


@each(DETECTORS)
def test_results_do_not_depend_on_the_thread_count(kind):
    X, y = labelled_rows(3000, 6)
    one, five = (kind(n_jobs=n_jobs).fit(X, y) for n_jobs in (1, 5))
    np.testing.assert_array_equal(one.outlier_scores_, five.outlier_scores_)
    np.testing.assert_array_equal(one.outlier_score(X + 1), five.outlier_score(X + 1))


@each(DETECTORS)
def test_constant_data_accepts_its_row_and_rejects_a_distant_one(kind):
    model = kind().fit(np.tile([0.1, 7.0, -3.0], (200, 1)))
    assert model.predict([[0.1, 7.0, -3.0], [50, -20, 90]]).tolist() == [1, -1]
    assert np.isfinite(model.outlier_scores_).all()


@each(DETECTORS)
@pytest.mark.filterwarnings("ignore:false_alarm_rate")
@pytest.mark.parametrize("count", [1, 2, 3])
def test_few_rows_work_or_the_error_says_how_many_it_takes(kind, count, rng):
    X = rng.normal(size=(count, 3))
    try:
        model = kind().fit(X)
    except ValueError as error:
        assert "at least" in str(error)
    else:
        assert np.isfinite([*model.outlier_scores_, *model.outlier_score(X + 1)]).all()


@each(DETECTORS)
@pytest.mark.filterwarnings("ignore:false_alarm_rate")
def test_a_tied_threshold_never_splits_equal_rows(kind):
    X = np.repeat([[0.0, 0.0], [9.0, 9.0]], [16, 4], axis=0)
    answers = kind(false_alarm_rate=0.1).fit(X).predict(X)
    assert len(set(answers[:16])) == len(set(answers[16:])) == 1


@each(DETECTORS)
def test_columns_are_matched_by_name(kind):
    X, y = labelled_rows()
    frame = pd.DataFrame(X, columns=list("abcd"))
    model = kind().fit(frame, y)
    shuffled = frame[list("dcba")].assign(extra="text")
    np.testing.assert_array_equal(model.outlier_score(shuffled), model.outlier_score(X))
    assert model.score_one(shuffled.iloc[3].to_dict()).score == model.outlier_score(X)[3]
    with pytest.raises(ValueError, match='no column "c"'):
        model.outlier_score(frame.drop(columns="c"))


@each(DETECTORS)
@pytest.mark.parametrize("scale", [True, False])
def test_overwriting_the_input_after_fit_changes_nothing(kind, scale):
    X, y = labelled_rows()
    queries = X.copy()
    model = kind(scale=scale).fit(X, y)
    expected = model.outlier_score(queries)
    np.testing.assert_array_equal(X, queries)
    X[:] = 0
    np.testing.assert_array_equal(model.outlier_score(queries), expected)


@each(DETECTORS)
def test_a_new_rate_takes_effect_without_a_refit(kind):
    X, y = labelled_rows()
    model = kind(false_alarm_rate=0.01).fit(X, y)
    strict = np.sum(model.predict(X + 0.2) == -1)
    model.false_alarm_rate = 0.4
    assert np.sum(model.predict(X + 0.2) == -1) > strict
    np.testing.assert_array_equal(model.predict(X + 0.2) == -1, model.p_value(X + 0.2) <= 0.4)


@each(STREAMING)
def test_nan_in_a_stream_is_an_error_and_harms_nothing(kind):
    X, _ = labelled_rows()
    model = kind().partial_fit(X)
    expected = model.outlier_score(X)
    with pytest.raises(ValueError, match="NaN at row 1"):
        model.partial_fit([[0, 0, 0, 0], [0, np.nan, 0, 0]])
    np.testing.assert_array_equal(model.outlier_score(X), expected)
