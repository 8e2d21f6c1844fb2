import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist
from scipy.stats import ks_2samp
from sklearn.metrics import roc_auc_score

from outskirts import Detector, IsolationForest


def shifted_rows(rng, count=2000, columns=6, share=0.05, shift=3.0):
    """The outliers differ in the first two columns only."""
    X, truth = rng.normal(size=(count, columns)), rng.random(count) < share
    X[truth, :2] += shift
    return X, truth


def damaged(truth, rng, recall=0.5, false_flags=0.01, others=np.nan):
    return np.where(rng.random(len(truth)) < np.where(truth, recall, false_flags), -1, others)


def test_noisy_labels_find_outliers_that_irrelevant_columns_hide(rng):
    (X, truth), (fresh, fresh_truth) = (shifted_rows(rng, columns=60, shift=2) for _ in range(2))
    model = Detector().fit(X, damaged(truth, rng))
    assert roc_auc_score(fresh_truth, model.outlier_score(fresh)) > 0.94  # the best is 0.977
    assert roc_auc_score(fresh_truth, Detector().fit(X).outlier_score(fresh)) < 0.85
    assert set(np.argsort(model.relevances_)[-2:]) == {0, 1}
    assert model.relevances_.sum() == pytest.approx(1)


def test_a_kind_that_nobody_flagged_is_still_caught(rng):
    X, truth = shifted_rows(rng, shift=6)
    model = Detector().fit(X, damaged(truth, rng, recall=1, false_flags=0))
    fresh = rng.normal(size=(1000, 6))
    fresh[:100, 4:] -= 4
    assert roc_auc_score(np.arange(1000) < 100, model.outlier_score(fresh)) > 0.97


@pytest.mark.parametrize(("columns", "clusters"), [(2, 2), (10, 4), (20, 6)])
def test_rows_between_clusters_stand_out_although_they_are_central(columns, clusters, rng):
    centres = 6 * rng.normal(size=(clusters, columns))
    centres *= max(16 / pdist(centres).min(), 1)

    def table(strays):
        own = rng.integers(clusters, size=2000)
        truth = np.arange(2000) < strays
        other = np.where(truth, (own + 1) % clusters, own)
        return (centres[own] + centres[other]) / 2 + rng.normal(size=(2000, columns)), truth

    fresh, truth = table(100)
    assert roc_auc_score(truth, Detector().fit(table(20)[0]).outlier_score(fresh)) > 0.98


def test_false_alarms_hold_with_nearly_as_many_columns_as_rows(rng):
    def rate():
        model = Detector(false_alarm_rate=0.2).fit(rng.normal(size=(150, 120)))
        return np.mean(model.predict(rng.normal(size=(500, 120))) == -1)

    assert 0.15 < np.mean([rate() for _ in range(30)]) < 0.22


def test_a_far_cell_raises_an_alarm_in_a_column_that_the_flags_ignore(rng):
    X, truth = shifted_rows(rng, shift=2)
    model = Detector().fit(X, damaged(truth, rng))
    fresh = rng.normal(size=(200, 6))
    fresh[:, 5] = 8
    assert np.mean(model.predict(fresh) == -1) > 0.95


@pytest.mark.parametrize("flags", [0, 1, 2, 399, 400])
@pytest.mark.parametrize("others", [1, np.nan])
@pytest.mark.filterwarnings("ignore:false_alarm_rate")
def test_any_number_of_flags_works(flags, others, rng):
    X = rng.normal(size=(400, 4))
    X[:5] += 7
    model = Detector().fit(X, np.where(np.arange(400) < flags, -1, others))
    assert ((model.outlier_proba_ >= 0) & (model.outlier_proba_ <= 1)).all()
    assert model.outlier_scores_[:5].min() > np.median(model.outlier_scores_)


def test_missing_categorical_constant_and_heavy_tailed_columns(rng):
    def table():
        truth = rng.random(1500) < 0.06
        kind = np.where(truth, 7, rng.integers(0, 12, 1500))
        amount = np.where(truth | (rng.random(1500) < 0.1), np.nan, rng.normal(size=1500))
        return np.c_[kind, amount, np.full(1500, 3.0), rng.standard_cauchy(1500)], truth

    (X, truth), (fresh, fresh_truth) = table(), table()
    model = Detector(categorical=[0]).fit(X, damaged(truth, rng))
    assert roc_auc_score(fresh_truth, model.outlier_score(fresh)) > 0.98
    unseen, usual = model.outlier_score([[99, 0, 3, 0], [2, 0, 3, 0]])
    assert unseen > usual


@pytest.mark.parametrize("count", [600, 50_000])
def test_training_scores_are_out_of_sample_and_on_the_scale_of_new_ones(count, rng):
    X, fresh = rng.normal(size=(count, 10)), rng.normal(size=(3000, 10))
    flagged = rng.random(count) < 0.2
    model = Detector().fit(X, np.where(flagged, -1, 1))
    assert roc_auc_score(flagged, model.outlier_scores_) == pytest.approx(0.5, abs=2.5 / count**0.5)
    assert ks_2samp(model.outlier_scores_, model.outlier_score(fresh)).statistic < 0.09


@pytest.mark.parametrize("kind", [Detector, IsolationForest])
def test_equal_training_rows_share_a_score_with_their_new_copies(kind):
    X = np.tile([[0.0], [1.0], [2.0]], (100, 1))
    model = kind().fit(X)
    assert_allclose(model.outlier_scores_, model.outlier_score(X), rtol=1e-14)
    assert (model.predict(X) == 1).all()


@pytest.mark.parametrize("labelled", [False, True])
def test_a_normal_rows_score_is_about_minus_the_log_of_its_p_value(labelled, rng):
    X, truth = rng.normal(size=(4000, 4)), rng.random(4000) < 0.02
    X[:, 0] = truth * labelled
    model = Detector().fit(X, np.where(truth, -1, np.nan) if labelled else None)
    for share in (0.5, 0.1, 0.02):
        found = np.quantile(model.outlier_scores_[~truth], 1 - share)
        assert found == pytest.approx(-np.log(share), abs=0.5)


def test_the_members_add_up_to_the_score(rng):
    X, truth = shifted_rows(rng, 500)
    model = Detector().fit(X, damaged(truth, rng))
    assert_allclose(sum(model.member_scores(X).values()), model.outlier_score(X), atol=1e-12)


def test_the_audit_finds_both_mistakes_and_their_rates(rng):
    X, truth = shifted_rows(rng, 4000, shift=4)
    y = damaged(truth, rng, others=1)
    flagged, suspects = y == -1, Detector().fit(X, y).suspect_labels()
    for found, wrong in (
        (suspects.wrong_flags, flagged & ~truth),
        (suspects.missed_outliers, ~flagged & truth),
    ):
        assert wrong[found].mean() > 0.9
        assert wrong[found].sum() > 0.9 * wrong.sum()
    assert suspects.wrong_flag_rate == pytest.approx((~truth[flagged]).mean(), abs=0.05)
    assert suspects.missed_rate == pytest.approx((~flagged[truth]).mean(), abs=0.05)


def test_random_flags_on_noise_point_to_few_missed_outliers(rng):
    y = np.where(np.arange(300) < 2, -1, np.nan)
    found = [Detector().fit(X, y).suspect_labels() for X in rng.normal(size=(20, 300, 3))]
    assert np.median([len(suspects.missed_outliers) for suspects in found]) <= 1


def test_probabilities_are_close_to_the_exact_posterior(rng):
    X, truth = shifted_rows(rng, 8000, share=0.1, shift=2)
    y = damaged(truth, rng, false_flags=0.02)
    odds = np.exp(2 * X[:, :2].sum(axis=1) - 4) / 9 * np.where(y == -1, 0.5 / 0.02, 0.5 / 0.98)
    assert np.abs(Detector().fit(X, y).outlier_proba_ - odds / (1 + odds)).mean() < 0.03


def test_a_row_called_normal_is_likelier_normal_than_an_unlabelled_one(rng):
    X, truth = shifted_rows(rng, 6000, share=0.1, shift=1.5)
    reviewed = rng.random(6000) < 0.5
    model = Detector().fit(X, np.where(reviewed, np.where(truth, -1, 1), np.nan))
    high = model.outlier_scores_ > np.quantile(model.outlier_scores_, 0.9)
    proba = model.outlier_proba_
    assert proba[high & reviewed & ~truth].mean() < proba[high & ~reviewed].mean() / 2


def test_missed_outliers_do_not_raise_the_threshold(rng):
    X, truth = shifted_rows(rng, 5000, shift=4)
    model = Detector().fit(X, damaged(truth, rng))
    assert 0.003 < np.mean(model.predict(rng.normal(size=(10_000, 6))) == -1) < 0.016


def test_selection_holds_the_false_discovery_rate(rng):
    model = Detector().fit(rng.normal(size=(4000, 6)))
    fresh, truth = shifted_rows(rng, 4000, shift=4)
    selected = model.select(fresh, false_discovery_rate=0.1)
    assert selected[truth].mean() > 0.9
    assert 0.03 < (~truth[selected]).mean() < 0.17


def test_a_rate_far_beyond_the_rows_gets_a_warning(rng):
    with pytest.warns(UserWarning, match="beyond what 200 normal"):
        Detector(false_alarm_rate=0.0001).fit(rng.normal(size=(200, 2)))


def test_a_planted_deviation_is_named_first_with_its_usual_range(rng):
    X, truth = shifted_rows(rng)
    frame = pd.DataFrame(X * 10 + 100, columns=list("abcdef"))
    model = Detector().fit(frame, damaged(truth, rng))
    rows = frame[~truth][:6].copy()
    rows[:] = np.where(np.eye(6), 170, rows)
    first = [reasons[0] for reasons in model.explain(rows)]
    assert [reason.name for reason in first] == list("abcdef")
    assert_allclose(first[5][2:5], [170, 83.5, 116.5], atol=2.5)


def test_undoing_the_named_columns_lowers_the_score_most(rng):
    X, truth = shifted_rows(rng, columns=10)
    model, rows = Detector().fit(X, damaged(truth, rng)), X[truth]
    named = np.zeros(rows.shape, bool)
    for row, reasons in enumerate(model.explain(rows, top=2)):
        named[row, [reason.column for reason in reasons]] = True
    lower = model.outlier_score(np.where(named, 0, rows)) < model.outlier_score(
        np.where(named, rows, 0)
    )
    assert lower.mean() > 0.95
