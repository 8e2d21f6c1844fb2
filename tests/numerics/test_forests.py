import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import ensemble
from sklearn.metrics import roc_auc_score

from outskirts import IsolationForest, _core, likelihood

SERIAL = (1, None)


def extra_trees(X, flagged, trees=300, most_leaves=10**6, most_rows=10**6):
    flags = np.flatnonzero(flagged)
    return _core.forest.fit_extra_trees(X, flags, trees, 1.0, 3, most_leaves, most_rows, 0, SERIAL)


def test_isolation_scores_are_scikit_learns_within_sampling_error(rng):
    X = rng.standard_t(4, size=(2000, 4))
    theirs = ensemble.IsolationForest(n_estimators=400, random_state=0).fit(X)
    gaps = IsolationForest(2000).fit(X).outlier_score(X) + theirs.score_samples(X)
    assert np.abs(gaps).mean() < 0.008


def test_isolation_scores_keep_rising_beyond_the_data(rng):
    model = IsolationForest().fit(rng.normal(size=(500, 2)))
    assert (np.diff(model.outlier_score([[x, 0] for x in (0, 3, 10, 100, 1e4)])) > 0).all()


@pytest.mark.parametrize("most_leaves", [8, None])
def test_extra_trees_agree_with_scikit_learns(most_leaves, rng):
    X, fresh = rng.normal(size=(2, 1200, 18))
    flagged = X[:, 0] + 0.5 * X[:, 17] + rng.normal(0, 0.3, 1200) > 1.3
    model, _, relevances = extra_trees(X, flagged, most_leaves=most_leaves or 10**6)
    theirs = ensemble.ExtraTreesClassifier(
        max_features=None,
        min_samples_leaf=3,
        max_leaf_nodes=most_leaves,
        bootstrap=True,
        random_state=0,
    ).fit(X, flagged)
    assert np.abs(model.score(fresh, SERIAL) - theirs.predict_proba(fresh)[:, 1]).mean() < 0.02
    assert_allclose(relevances, theirs.feature_importances_, atol=0.04)


def test_a_rows_label_has_no_effect_on_its_out_of_bag_score(rng):
    X, flagged = rng.normal(size=(200, 3)), rng.random(200) < 0.2
    before = extra_trees(X, flagged, trees=53)[1]
    flagged[7] ^= True
    after = extra_trees(X, flagged, trees=53)[1]
    assert after[7] == before[7]
    assert (after != before).any()


def test_rare_flags_reach_every_tree_of_a_bounded_size(rng):
    X = rng.normal(size=(20_000, 2))
    X[:10] += 6
    assert extra_trees(X, np.arange(20_000) < 10, trees=30, most_rows=100)[1][:10].mean() > 0.8


def test_forest_likelihoods_say_nothing_about_random_flags(rng):
    flagged = rng.random(2000) < 0.2
    found = likelihood.forest(rng.normal(size=(2000, 5)), np.where(flagged, -1, 1))
    assert roc_auc_score(flagged, found) == pytest.approx(0.5, abs=0.06)


def test_forest_likelihoods_see_through_wrong_and_missing_flags(rng):
    X, y = rng.normal(size=(1000, 4)), np.full(1000, np.nan)
    X[:80] += 4
    y[40:100] = -1
    found = likelihood.forest(X, y)
    assert np.median(found[:40]) < 0.2
    assert np.median(found[80:100]) > 0.9
