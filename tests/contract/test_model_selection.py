import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.model_selection import GridSearchCV

from outskirts import SVDD
from outskirts import model_selection as selection


@given(st.integers(0, 1000), st.sampled_from(["normal", "ignore"]))
def test_metrics_are_scikit_learns_with_outliers_as_the_positive_class(seed, unlabelled):
    rng = np.random.default_rng(seed)
    y, scores = np.r_[-1, 1, rng.choice([-1, 1, np.nan], 40)], rng.integers(0, 8, 42)
    kept = ~np.isnan(y) | (unlabelled == "normal")
    for ours, theirs in (
        (selection.roc_auc, metrics.roc_auc_score),
        (selection.average_precision, metrics.average_precision_score),
    ):
        expected = theirs(y[kept] == -1, scores[kept])
        assert ours(y, scores, unlabelled=unlabelled) == pytest.approx(expected)


def test_unlabelled_rows_count_as_normal_only_if_no_row_is_called_normal():
    assert selection.roc_auc([-1, np.nan, np.nan], [2, 1, 3]) == 0.5
    assert selection.roc_auc([-1, 1, np.nan], [2, 1, 3]) == 1


def test_folds_partition_the_rows_and_share_each_label_evenly(rng):
    y = rng.permutation(np.repeat([-1, 1, np.nan], [7, 20, 76]))
    splits = list(selection.LabelStratifiedKFold(4).split(np.zeros((103, 1)), y))
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(103))
    for train, test in splits:
        assert sorted([*train, *test]) == list(range(103))
        assert (y[test] == -1).sum() in (1, 2)
        assert (y[test] == 1).sum() == 5


def test_too_few_flags_for_the_folds_is_an_error():
    with pytest.raises(ValueError, match="only 1 flagged"):
        next(selection.LabelStratifiedKFold(2).split(np.zeros((3, 1)), [-1, 1, 1]))


def test_a_grid_search_takes_unlabelled_rows(rng):
    X, y = rng.normal(size=(300, 3)), np.full(300, np.nan)
    X[:9] *= 6
    y[:9] = -1
    search = GridSearchCV(
        SVDD(),
        {"gamma": [1e4, 0.1]},
        cv=selection.LabelStratifiedKFold(3),
        scoring=selection.roc_auc_scorer,
    )
    assert search.fit(X, y).best_params_ == {"gamma": 0.1}
    assert search.best_score_ > 0.9
