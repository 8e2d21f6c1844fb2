"""Cross-validation with labels that are +1 normal, -1 outlier and NaN unlabelled.

scikit-learn's splitters and scorers refuse NaN, and take +1 for the positive class. These go in
their place: `GridSearchCV(model, grid, cv=LabelStratifiedKFold(), scoring=roc_auc_scorer)`.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from outskirts._base.arrays import as_vector, require_each
from outskirts._base.labels import as_labels
from outskirts._base.native import seed_from
from outskirts._base.rules import BOOLEAN, check, one_of, whole
from outskirts._base.types import Floats, Integers, Seed

__all__ = [
    "LabelStratifiedKFold",
    "Scorer",
    "average_precision",
    "average_precision_scorer",
    "roc_auc",
    "roc_auc_scorer",
]


class LabelStratifiedKFold:
    """Folds that each hold an even share of the flagged, the normal and the unlabelled rows.

    Parameters
    ----------
    n_splits : int, default=5
        The number of folds.
    shuffle : bool, default=True
        Whether rows are dealt out at random, or in their order.
    random_state : int, NumPy generator or None, default=0
        As in `outskirts.Detector`.

    Attributes
    ----------
    n_splits, shuffle, random_state
        As given.

    Examples
    --------
    >>> from outskirts.model_selection import LabelStratifiedKFold
    >>> folds = LabelStratifiedKFold(2, shuffle=False).split(range(4), [-1, -1, 1, 1])
    >>> [test.tolist() for train, test in folds]
    [[0, 2], [1, 3]]
    """

    def __init__(self, n_splits: int = 5, *, shuffle: bool = True, random_state: Seed = 0) -> None:
        check({"n_splits": whole(2), "shuffle": BOOLEAN}, n_splits=n_splits, shuffle=shuffle)
        self.n_splits, self.shuffle, self.random_state = n_splits, shuffle, random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits

    def split(
        self, X: Any, y: Any = None, groups: Any = None
    ) -> Iterator[tuple[Integers, Integers]]:
        """Each fold's training rows and test rows, by the labels y. `groups` is ignored."""
        folds = self._folds(as_labels(y, len(X)))
        for fold in range(self.n_splits):
            yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)

    def _folds(self, labels: Floats) -> Integers:
        kinds = np.nan_to_num(labels)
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
        return folds % self.n_splits

    def __repr__(self) -> str:
        return f"LabelStratifiedKFold(n_splits={self.n_splits})"


class Curves(NamedTuple):
    """One point for each distinct score, from the strictest threshold to the loosest."""

    false_alarms: Floats
    recall: Floats
    precision: Floats

    @classmethod
    def of(cls, y: Any, scores: Any, unlabelled: str) -> Curves:
        flagged, others = map(np.cumsum, _counts_by_falling_score(y, scores, unlabelled))
        precision = flagged / (flagged + others)
        rates = np.append(0, others / others[-1]), np.append(0, flagged / flagged[-1])
        return cls(*rates, np.append(precision[0], precision))

    @property
    def auc(self) -> float:
        return float(np.sum(np.diff(self.false_alarms) * (self.recall[1:] + self.recall[:-1])) / 2)

    @property
    def average_precision(self) -> float:
        return float(np.sum(np.diff(self.recall) * self.precision[1:]))


def roc_auc(y: Any, outlier_scores: Any, *, unlabelled: str = "auto") -> float:
    """The chance that a flagged row scores above another; ties count half.

    Parameters
    ----------
    y : array
        +1 normal, -1 outlier and NaN unlabelled.
    outlier_scores : array
        Higher is more outlying.
    unlabelled : 'auto', 'normal' or 'ignore', default='auto'
        What unlabelled rows count as. 'auto' ignores them unless no row is labelled normal.

    Returns
    -------
    float

    Examples
    --------
    >>> from outskirts.model_selection import roc_auc
    >>> roc_auc([1, 1, -1, -1], [0.1, 0.6, 0.4, 0.9])
    0.75
    """
    return Curves.of(y, outlier_scores, unlabelled).auc


def average_precision(y: Any, outlier_scores: Any, *, unlabelled: str = "auto") -> float:
    """The mean, over the flagged rows, of the precision at each one's score.

    Parameters
    ----------
    y, outlier_scores, unlabelled
        As in `roc_auc`.

    Returns
    -------
    float

    Examples
    --------
    >>> from outskirts.model_selection import average_precision
    >>> average_precision([1, 1, -1], [0.1, 0.6, 0.4])
    0.5
    """
    return Curves.of(y, outlier_scores, unlabelled).average_precision


class Scorer:
    """A metric as scikit-learn's `scoring=` takes it, for a detector or a pipeline.

    Parameters
    ----------
    metric : callable
        `roc_auc`, `average_precision`, or a function with their arguments.
    unlabelled : str, default='auto'
        Passed on to it.

    Attributes
    ----------
    metric, unlabelled
        As given.

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> from outskirts.model_selection import Scorer, roc_auc
    >>> Scorer(roc_auc)(outskirts.KNN().fit(X), [[0, 0], [9, 9]], [1, -1])
    1.0
    """

    def __init__(self, metric: Callable[..., float], *, unlabelled: str = "auto") -> None:
        self.metric, self.unlabelled = metric, unlabelled

    def __call__(self, estimator: Any, X: Any, y: Any) -> float:
        return self.metric(y, -estimator.score_samples(X), unlabelled=self.unlabelled)


roc_auc_scorer = Scorer(roc_auc)
average_precision_scorer = Scorer(average_precision)


def sample_with_flags(y: Floats, size: int, flags: int, seed: int | None) -> Integers:
    """Row positions at random, but with up to so many `flags` however rare those are."""
    order = np.random.default_rng(seed).permutation(len(y))
    flagged, others = order[y[order] == -1], order[y[order] != -1]
    flagged = flagged[: max(len(flagged) * size // len(y), flags)]
    return np.sort(np.concatenate([flagged, others[: size - len(flagged)]]))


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
