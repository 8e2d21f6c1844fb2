import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import roc_auc_score

from estimators import labelled_rows
from outskirts import MicroClassifier


def test_summaries_of_three_far_groups():
    X = np.repeat([[0.0, 0], [10, 0], [0, 10]], [40, 20, 4], axis=0)
    y = np.r_[np.ones(55), -np.ones(9)]
    model = MicroClassifier(scale=False, false_alarm_rate=0.1).fit(X, y)
    order = np.argsort(-model.cluster_sizes_)
    assert model.cluster_centers_[order].tolist() == [[0, 0], [10, 0], [0, 10]]
    assert model.cluster_sizes_[order].tolist() == [40, 20, 4]
    assert model.cluster_shares_[order].tolist() == [0, 0.25, 1]


@pytest.mark.parametrize(("columns", "k"), [(1, 1), (3, 10), (12, 4), (2, 1000)])
def test_scores_through_the_index_match_the_formula_by_brute_force(columns, k, rng):
    X, y = labelled_rows(3000, columns)
    model = MicroClassifier(n_neighbors=k, scale=False).fit(X, y)
    state, queries = model._pipeline.detector.model.state(), 3 * rng.normal(size=(200, columns))
    squared = cdist(queries, model.cluster_centers_, "sqeuclidean")
    near = np.argsort(squared, axis=1)[:, :k]
    expected = np.take_along_axis(squared, near, 1) + state["model.spreads"][near]
    weights = np.sqrt(model.cluster_sizes_[near]) / expected
    share = np.average(model.cluster_shares_[near], axis=1, weights=weights)
    distance = np.sqrt(expected).mean(axis=1)
    scores = share + (1 - share) / 4 * distance / (distance + state["model.unit"])
    np.testing.assert_allclose(model.outlier_score(queries), scores, rtol=1e-10)


def test_the_summaries_keep_the_rows_count_flags_mean_and_scatter():
    X, y = labelled_rows(2000)
    model = MicroClassifier(50, scale=False).fit(X, y)
    sizes, centres = model.cluster_sizes_, model.cluster_centers_
    assert len(sizes) <= 50 and sizes.sum() == 2000
    assert sizes @ model.cluster_shares_ == pytest.approx(np.sum(y == -1))
    np.testing.assert_allclose(sizes @ centres, X.sum(axis=0))
    spreads = model._pipeline.detector.model.state()["model.spreads"]
    assert sizes @ (spreads + np.sum(centres**2, axis=1)) == pytest.approx(np.sum(X**2))


def test_flags_reveal_outliers_that_lie_among_normal_rows(rng):
    X = rng.random((4000, 2))
    truth = np.hypot(*(X - 0.5).T) < 0.12
    y = np.where(truth & (rng.random(4000) < 0.5), -1, np.nan)
    scores = MicroClassifier().fit(X[:3000], y[:3000]).outlier_score(X[3000:])
    assert roc_auc_score(truth[3000:], scores) > 0.98


def test_a_row_s_own_flag_does_not_raise_its_training_score(rng):
    X, flagged = rng.normal(size=(3000, 5)), rng.random(3000) < 0.1
    scores = MicroClassifier().fit(X, np.where(flagged, -1, 1)).outlier_scores_
    assert roc_auc_score(flagged, scores) == pytest.approx(0.5, abs=0.06)


def test_equal_rows_with_one_label_get_one_training_score(rng):
    X = np.tile(rng.normal(size=(100, 3)), (3, 1))
    first, *others = MicroClassifier().fit(X).outlier_scores_.reshape(3, 100)
    np.testing.assert_array_equal(others, [first, first])
