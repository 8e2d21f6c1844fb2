"""Tasks with imperfect labels, made from sets whose true labels are known."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.ensemble import IsolationForest

REGIMES = {
    "few": "a tenth of the outliers flagged, a quarter of the flags wrong, the rest unlabelled",
    "half": "half of the outliers flagged, half of the flags wrong, the rest called normal",
    "flip": "every row labelled, a tenth of the labels flipped",
    "novel": "flags on one corner of the outliers, a quarter wrong; 30% of the rest called normal",
    "reviewed": "verdicts on an isolation forest's top tenth, 2% of them wrong",
    "clean": "every row labelled rightly",
    "normal": "normal rows alone, labelled so",
    "none": "no labels",
}
DAMAGED = ("few", "half", "flip", "novel")

_WRONG_SHARES = {"flip": 0.1, "reviewed": 0.02, "clean": 0, "normal": 0}


class Task(NamedTuple):
    name: str
    regime: str
    X: np.ndarray
    y: np.ndarray  # +1 normal, -1 flagged, NaN unlabelled
    is_outlier: np.ndarray
    X_test: np.ndarray
    is_outlier_test: np.ndarray


def read_set(file: Path) -> tuple[np.ndarray, np.ndarray]:
    """The rows and which are outliers, from an .npz with a matrix `X` and labels `y` of 0 and 1."""
    with np.load(file) as arrays:
        return arrays["X"].astype(float), arrays["y"] == 1


def damaged_labels(
    X: np.ndarray, is_outlier: np.ndarray, regime: str, rng: np.random.Generator
) -> np.ndarray:
    y = np.full(len(X), np.nan)
    if regime == "none":
        return y
    if regime in _WRONG_SHARES:
        y = np.where(is_outlier == (rng.random(len(X)) >= _WRONG_SHARES[regime]), -1.0, 1.0)
        if regime == "reviewed":
            usual = IsolationForest(n_estimators=50, random_state=0).fit(X).score_samples(X)
            y[np.argsort(usual)[len(X) // 10 :]] = np.nan
        return y
    candidates = rng.permutation(np.flatnonzero(is_outlier))
    if regime == "novel":
        gaps = (X[candidates] - X[candidates[0]]) / np.maximum(X.std(axis=0), 1e-12)
        corner = np.argsort(np.linalg.norm(gaps, axis=1))[: max(len(gaps) // 4, 3)]
        candidates = rng.permutation(candidates[corner])
    true_flags = candidates[: max(round(len(candidates) / (10 if regime == "few" else 2)), 3)]
    false_count = len(true_flags) if regime == "half" else round(len(true_flags) / 3)
    y[rng.random(len(X)) < {"few": 0, "half": 1, "novel": 0.3}[regime]] = 1
    y[true_flags] = -1
    y[rng.permutation(np.flatnonzero(~is_outlier))[:false_count]] = -1
    return y


def split(is_outlier: np.ndarray, most_rows: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Training and test rows, 70 to 30, each with its share of the outliers and at most so many."""
    train_share, test_share = (min(share, most_rows / len(is_outlier)) for share in (0.7, 0.3))
    train, test = [], []
    for kind in (is_outlier, ~is_outlier):
        rows = rng.permutation(np.flatnonzero(kind))
        train.append(rows[: round(train_share * len(rows))])
        test.append(rows[::-1][: max(int(test_share * len(rows)), 1)])
    return [rng.permutation(np.concatenate(parts)) for parts in (train, test)]


def tasks(
    files: Sequence[Path],
    seeds: Sequence[int] = (0,),
    regimes: Sequence[str] = tuple(REGIMES),
    most_rows: int = 3000,
) -> Iterator[Task]:
    for file in files:
        X, truth = read_set(file)
        for seed in seeds:
            train, test = split(truth, most_rows, np.random.default_rng(seed))
            for regime in regimes:
                rows = train[~truth[train]] if regime == "normal" else train
                y = damaged_labels(X[rows], truth[rows], regime, np.random.default_rng([seed, 1]))
                yield Task(file.stem, regime, X[rows], y, truth[rows], X[test], truth[test])
