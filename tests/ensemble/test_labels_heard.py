"""Flagged, cleared and unlabelled rows each have their own say."""

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.neighbors import NearestNeighbors

from outskirts import Detector


def with_harmless_group(rng, count, spread=0.3):
    """Rows 0 to 29 are a far group, and rows 30 to 39 are outliers."""
    X = rng.normal(size=(count, 5))
    X[:30] = 7 + spread * X[:30]
    X[30:40, 0] -= 8
    return X


@pytest.mark.parametrize("spread", [0.3, 1])
@pytest.mark.parametrize("flags", [0, 4])
@pytest.mark.parametrize("cleared", [12, 3000])
def test_cleared_rows_and_their_like_stop_raising_alarms(cleared, flags, spread, rng):
    X, fresh = (with_harmless_group(rng, 3000, spread) for _ in range(2))
    y = np.where(np.arange(3000) < cleared, 1, np.nan)
    y[30:40] = np.where(np.arange(10) < flags, -1, np.nan)
    assert np.mean(Detector().fit(X).predict(fresh[:30]) == -1) > 0.6
    model = Detector().fit(X, y)
    for scores in (model.outlier_scores_, model.outlier_score(fresh)):
        alarms = scores > model.threshold_
        assert alarms[:30].mean() < 0.2 and alarms[30:40].mean() > 0.7


def test_a_few_cleared_rows_are_heard_in_a_table_larger_than_the_pool(rng):
    X = with_harmless_group(rng, 150_000)
    model = Detector().fit(X, np.where(np.arange(len(X)) < 6, 1, np.nan))
    alarms = model.outlier_scores_ > model.threshold_
    assert not alarms[:30].any() and alarms[30:40].all()


def test_cleared_rows_do_not_vouch_for_rows_far_beyond_them(rng):
    X = with_harmless_group(rng, 2000)
    model = Detector().fit(X, np.where(np.arange(2000) < 30, 1, np.nan))
    assert model.predict([[7] * 5, [14] * 5, [7, 7, 7, 7, 30]]).tolist() == [1, -1, -1]


def test_one_wrong_verdict_does_not_clear_a_flagged_kind(rng):
    X = with_harmless_group(rng, 2000)
    y = np.full(2000, np.nan)
    y[:10], y[10] = -1, 1
    model = Detector().fit(X, y)
    assert (model.outlier_scores_[:30] > model.threshold_).all()
    assert model.outlier_proba_[10] > 0.5


def test_verdicts_on_a_queue_tell_true_alarms_from_false_ones(rng):
    X = rng.normal(size=(8000, 6))
    truth = (X[:, 0] > 0.3) & (X[:, 1] > 0.3) & (X[:, 2] < 0)
    reviewed = np.linalg.norm(X[:3000], axis=1) > 3.3
    y = np.where(reviewed, np.where(truth[:3000], -1, 1), np.nan)
    heard, unheard = (
        average_precision_score(
            truth[3000:], Detector().fit(X[:3000], given).outlier_score(X[3000:])
        )
        for given in (y, np.where(y == -1, -1, np.nan))
    )
    assert heard > 0.75 and heard > unheard + 0.15


def test_rows_known_to_be_normal_are_judged_as_finely_as_by_nearest_neighbours(rng):
    def spiral(count):
        turn = rng.uniform(2, 20, count)
        return turn[:, None] * np.c_[np.cos(turn), np.sin(turn)] + rng.normal(0, 0.2, (count, 2))

    X, fresh = spiral(2000), np.r_[rng.uniform(-12, 12, (200, 2)), spiral(1000)]
    truth = np.arange(1200) < 200
    peer = roc_auc_score(truth, NearestNeighbors().fit(X).kneighbors(fresh)[0].mean(axis=1))
    known, unknown = (
        roc_auc_score(truth, Detector().fit(X, y).outlier_score(fresh))
        for y in (np.ones(2000), None)
    )
    assert known > peer - 0.02 > unknown + 0.1


def test_the_weights_follow_the_labels(rng):
    X = rng.normal(size=(3000, 4))
    truth, top = X[:, 0] * X[:, 1] > 1.3, np.linalg.norm(X, axis=1) > 2.7
    verdicts = np.where(truth, -1.0, 1.0)

    def leader(y):
        parts = Detector().fit(X, y).member_scores(X[truth])
        return max(parts, key=lambda name: parts[name].sum()), set(parts)

    assert leader(verdicts)[0] in ("deep_trees", "boosted_trees")
    assert leader(np.where(top, verdicts, np.nan))[0] == "cleared_trees"
    assert "svdd" in leader(verdicts)[1]
    assert leader(None)[1] == {"isolation", "distance", "local_distance", "checks"}
    assert leader(np.ones(3000))[1] == {"neighbours", "mixture", "checks"}


def test_flags_outside_the_pool_are_learnt_from(rng):
    """Each of 400 cells of a grid is risky or not, and the pool has too few rows to say which."""
    X, risky = rng.random((260_000, 2)), rng.random((20, 20)) < 0.3
    truth = risky[tuple((20 * X).astype(int).T)]
    y = np.where(rng.random(len(X)) < np.where(truth, 0.2, 0.1), -1, 1)
    small, large = (
        roc_auc_score(truth[-9999:], Detector().fit(X[:n], y[:n]).outlier_score(X[-9999:]))
        for n in (32_000, 250_000)
    )
    assert large > small + 0.03
