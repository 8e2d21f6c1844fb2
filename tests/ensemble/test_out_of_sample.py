"""What must have no effect on a score: a row's own label, its copies, and the columns' order."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import roc_auc_score

from outskirts import Detector

pytestmark = pytest.mark.filterwarnings("ignore:false_alarm_rate")

TABLES = {
    "plain": lambda rng: rng.normal(size=(600, 6)),
    "wide and sparse": lambda rng: (rng.random((600, 200)) < 0.02) * 1.0,
    "a few small counts": lambda rng: rng.integers(0, 4, (600, 3)) * 1.0,
}


@pytest.mark.parametrize(
    ("table", "copies"), [*((name, 1) for name in TABLES), ("plain", 2), ("plain", 12)]
)
def test_random_flags_cannot_be_told_from_the_training_scores(table, copies, rng):
    aucs = []
    for _ in range(6):
        X, flagged = TABLES[table](rng), rng.permutation(600) < 60
        rows = rng.permutation(np.repeat(np.arange(600), copies))
        model = Detector().fit(X[rows], np.where(flagged[rows], -1, 1))
        aucs.append(roc_auc_score(flagged[rows], model.outlier_scores_))
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.05)


def test_copies_do_not_vouch_for_flags_in_a_table_larger_than_the_pool(rng):
    X, flagged = rng.normal(size=(40_000, 4)), rng.random(40_000) < 0.1
    model = Detector().fit(np.tile(X, (3, 1)), np.tile(np.where(flagged, -1, 1), 3))
    scores = model.outlier_scores_.reshape(3, -1)
    assert roc_auc_score(flagged, scores[0]) == pytest.approx(0.5, abs=0.015)
    assert_allclose(scores[1], scores[0])


@pytest.mark.parametrize("label", [np.nan, 1])
def test_copies_do_not_lower_the_threshold(label, rng):
    X = np.repeat(rng.normal(size=(1000, 6)), 5, axis=0)
    model = Detector().fit(X, np.full(5000, label))
    assert np.mean(model.predict(rng.normal(size=(5000, 6))) == -1) < 0.02


def test_a_common_state_is_not_held_out_as_one_record(rng):
    X = rng.normal(5, 1, (2000, 12))
    X[:600] = 0
    model = Detector().fit(X)
    assert (model.outlier_scores_[:600] < model.threshold_).all()


@settings(max_examples=10)
@given(st.permutations(range(9)), st.booleans())
def test_the_order_of_a_frames_columns_changes_nothing(order, labelled):
    rng = np.random.default_rng(0)
    start = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 300, 400), "D")
    frame = pd.DataFrame(rng.normal(size=(400, 3)), columns=list("abc")).assign(
        twice=lambda table: 2 * table.a,
        town=rng.choice(["Bern", "Chur", "Sion"], 400),
        mark=rng.random(400) < 0.01,
        ordered=start,
        sent=start + pd.to_timedelta(rng.integers(1, 5, 400), "D"),
        paid=start + pd.to_timedelta(rng.integers(20, 40, 400), "D"),
    )
    y = np.where(frame.b > 1.5, -1, 1) if labelled else None
    first, second = Detector().fit(frame, y), Detector().fit(frame.iloc[:, order], y)
    assert_array_equal(first.outlier_scores_, second.outlier_scores_)
    assert_array_equal(first.outlier_score(frame), second.outlier_score(frame))
    relevances = [
        dict(zip(m.feature_names_in_, m.relevances_, strict=True)) for m in (first, second)
    ]
    assert relevances[0] == relevances[1]


@pytest.mark.parametrize("lightest", [0, 1])
def test_a_weight_is_a_number_of_copies(lightest, rng):
    X, weights = rng.normal(size=(500, 4)), rng.integers(lightest, 4, 500)
    y, fresh = np.where(X[:, 0] > 1.5, -1, 1), rng.normal(size=(100, 4))
    weighted = Detector().fit(X, y, sample_weight=weights)
    repeated = Detector().fit(np.repeat(X, weights, axis=0), np.repeat(y, weights))
    assert_allclose(weighted.outlier_score(fresh), repeated.outlier_score(fresh))
    assert_allclose(np.repeat(weighted.outlier_scores_, weights), repeated.outlier_scores_)


def test_the_weights_unit_changes_nothing(rng):
    X, weights = rng.normal(size=(500, 4)), rng.uniform(0.5, 2, 500)
    y = np.where(X[:, 0] + rng.normal(size=500) > 2, -1, 1)
    first, second = (Detector().fit(X, y, sample_weight=weights * unit) for unit in (1, 2**-30))
    assert_allclose(first.outlier_proba_, second.outlier_proba_)
    assert first.threshold_ == pytest.approx(second.threshold_)


def test_rows_of_no_weight_have_no_say_in_the_threshold_or_the_audit(rng):
    X = np.r_[rng.normal(size=(500, 4)), rng.normal(9, 5, (300, 4))]
    y = np.where(X[:, 0] + rng.normal(size=800) > 2, -1, 1)
    model = Detector().fit(X, y, sample_weight=np.arange(800) < 500)
    alone = Detector().fit(X[:500], y[:500])
    assert model.threshold_ == pytest.approx(alone.threshold_)
    assert_allclose(model.outlier_proba_[:500], alone.outlier_proba_)
