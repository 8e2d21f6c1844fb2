"""Cross-validation with labels that are +1 normal, -1 outlier and NaN unlabelled.

scikit-learn's splitters and scorers refuse NaN, and take +1 for the positive class. These go in
their place: `GridSearchCV(model, grid, cv=LabelStratifiedKFold(), scoring=roc_auc_scorer)`.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from outskirts._arrays import as_vector, require_each
from outskirts._labels import as_labels
from outskirts._native import Floats, Integers, Seed, seed_from
from outskirts._parameters import FLAG, check, one_of, whole

__all__ = [
    "LabelStratifiedKFold",
    "Scorer",
    "average_precision",
    "average_precision_scorer",
    "roc_auc",
    "roc_auc_scorer",
]


class LabelStratifiedKFold:
    """Folds that each hold an even share of the flagged, the normal and the unlabelled rows."""

    def __init__(self, n_splits: int = 5, *, shuffle: bool = True, random_state: Seed = 0) -> None:
        check({"n_splits": whole(2), "shuffle": FLAG}, n_splits=n_splits, shuffle=shuffle)
        self.n_splits, self.shuffle, self.random_state = n_splits, shuffle, random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits

    def split(
        self, X: Any, y: Any = None, groups: Any = None
    ) -> Iterator[tuple[Integers, Integers]]:
        """Each fold's training rows and test rows."""
        kinds = np.nan_to_num(as_labels(y, len(X)))
        flagged = np.count_nonzero(kinds == -1)
        if (flagged or len(kinds)) < self.n_splits:
            what = f"{flagged} flagged" if flagged else len(kinds)
            raise ValueError(
                f"n_splits is {self.n_splits}, but there are only {what} rows, and each fold needs "
                "one. Use fewer folds."
            )
        order = np.arange(len(kinds))
        if self.shuffle:
            np.random.default_rng(seed_from(self.random_state)).shuffle(order)
        folds = np.empty_like(order)
        folds[order[np.argsort(kinds[order], kind="stable")]] = np.arange(len(kinds))
        folds %= self.n_splits
        for fold in range(self.n_splits):
            yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)

    def __repr__(self) -> str:
        return f"LabelStratifiedKFold(n_splits={self.n_splits})"


def roc_auc(y: Any, outlier_scores: Any, *, unlabelled: str = "auto") -> float:
    """The chance that a flagged row scores above another; ties count half.

    Unlabelled rows count as 'normal', or are left out with 'ignore'. 'auto' leaves them out unless
    no row is labelled normal.
    """
    flagged, others = _counts_by_falling_score(y, outlier_scores, unlabelled)
    above = np.cumsum(flagged) - flagged / 2
    return float(above @ others / (flagged.sum() * others.sum()))


def average_precision(y: Any, outlier_scores: Any, *, unlabelled: str = "auto") -> float:
    """The mean, over the flagged rows, of the precision at each one's score. See `roc_auc`."""
    flagged, others = _counts_by_falling_score(y, outlier_scores, unlabelled)
    precisions = np.cumsum(flagged) / np.cumsum(flagged + others)
    return float(precisions @ flagged / flagged.sum())


class Scorer:
    """A metric as scikit-learn's `scoring=` takes it, for a detector or a pipeline."""

    def __init__(self, metric: Callable[..., float], *, unlabelled: str = "auto") -> None:
        self.metric, self.unlabelled = metric, unlabelled

    def __call__(self, estimator: Any, X: Any, y: Any) -> float:
        return self.metric(y, -estimator.score_samples(X), unlabelled=self.unlabelled)


roc_auc_scorer = Scorer(roc_auc)
average_precision_scorer = Scorer(average_precision)


def _counts_by_falling_score(y: Any, scores: Any, unlabelled: str) -> tuple[Floats, Floats]:
    """How many flagged rows, and how many others, have each distinct score."""
    check({"unlabelled": one_of("auto", "normal", "ignore")}, unlabelled=unlabelled)
    labels = as_labels(y, len(scores))
    values = as_vector(scores, len(labels), "outlier_scores")
    require_each(~np.isnan(values), values, "outlier_scores", "a number")
    if unlabelled == "ignore" or (unlabelled == "auto" and (labels == 1).any()):
        labels, values = labels[~np.isnan(labels)], values[~np.isnan(labels)]
    flagged = labels == -1
    if flagged.all() or not flagged.any():
        raise ValueError(
            f"Scoring needs a flagged row and another, but there are {flagged.sum()} and "
            f"{(~flagged).sum()}. Use LabelStratifiedKFold, or fewer folds."
        )
    ranks = np.unique(-values, return_inverse=True)[1]
    return np.bincount(ranks, flagged).astype(float), np.bincount(ranks, ~flagged).astype(float)
