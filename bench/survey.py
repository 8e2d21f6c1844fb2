"""Accuracy of the streaming detectors, MicroClassifier and ActiveRelief.

python bench/survey.py [pendigits] [kdd] [cbod] [micro] [relief] [streams]
"""

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from damage import read_set
from harness import data_folder
from outskirts import CBOD, PCA, GaussianMixture, MicroClassifier, OversamplingPCA
from outskirts.features import ActiveRelief
from parts import chosen_parts

SETS = ["annthyroid", "cardio", "fault", "ionosphere", "pendigits", "satellite", "wilt"]


def table(name: str, **options: Any) -> pd.DataFrame:
    return pd.read_csv(data_folder() / "tables" / name, **options)


def labelled_set(name: str, rows: int) -> tuple[np.ndarray, np.ndarray]:
    X, truth = read_set(data_folder() / "sets" / f"{name}.npz")
    order = np.random.default_rng(0).permutation(len(X))[:rows]
    return X[order], truth[order]


def show(title: str, values: Iterable[float]) -> None:
    print(f"{title:56}", *(f"{value:.3f}" for value in values), flush=True)


def rates(alarms: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    return np.mean(alarms[truth]), np.mean(alarms[~truth])


def pendigits() -> None:
    """All 780 zeros and 20 rows of another digit, shuffled and unscaled; five draws."""
    data = table("pendigits.tra").to_numpy()
    X, digits = data[:, :-1], data[:, -1]
    print("AUC for digits 1 to 9, then the mean")
    for model in [
        OversamplingPCA(clean=0, scale=False),
        OversamplingPCA(0.2, clean=0, scale=False),
        OversamplingPCA(0.1, clean=0, scale=False),
        OversamplingPCA(),
        OversamplingPCA(clean=0, solver="online", scale=False),
        PCA(scale=False),
    ]:
        rng, found = np.random.default_rng(0), np.empty((9, 5))
        for other, draw in np.ndindex(found.shape):
            outliers = rng.choice(np.flatnonzero(digits == other + 1), 20, replace=False)
            rows = rng.permutation(np.r_[np.flatnonzero(digits == 0), outliers])
            found[other, draw] = roc_auc_score(digits[rows] > 0, model.fit(X[rows]).outlier_scores_)
        show(repr(model), [*found.mean(axis=1), found.mean()])


def kdd() -> None:
    """Fit on 2,000 normal TCP rows, then stream 2,000 more among 100 attacks; ten draws."""
    data = table("nsl-kdd-train.csv.gz", header=None)
    data = data[data[1] == "tcp"]
    X, attack = (
        data.drop(columns=[1, 2, 3, 41, 42]).to_numpy(float),
        data[41].to_numpy() != "normal",
    )
    print("Detected, false alarms, AUC")
    for model in [
        OversamplingPCA(),
        OversamplingPCA(0.2),
        OversamplingPCA(solver="online"),
        OversamplingPCA(scale=False),
    ]:
        rng, found = np.random.default_rng(0), []
        for _ in range(10):
            normal = rng.choice(np.flatnonzero(~attack), 4000, replace=False)
            attacks = rng.choice(np.flatnonzero(attack), 100, replace=False)
            rows = rng.permutation(np.r_[normal[2000:], attacks])
            model.fit(X[normal[:2000]])
            scores, alarms = [], []
            for batch in np.split(X[rows], 105):
                threshold = model.threshold_
                scores += list(model.partial_fit(batch).outlier_scores_)
                alarms += list(model.outlier_scores_ > threshold)
            truth = attack[rows]
            found.append([*rates(np.array(alarms), truth), roc_auc_score(truth, scores)])
        show(repr(model), np.mean(found, axis=0))


def cbod() -> None:
    """Defaults, over twenty row orders. Wisconsin: the benign rows and 39 malignant ones."""
    lymph = table("lymphography.data", header=None).to_numpy()
    cells = table("breast-cancer-wisconsin.data", header=None, na_values="?").dropna().to_numpy()
    benign, malignant = (np.flatnonzero(cells[:, -1] == kind) for kind in (2, 4))
    print("Mean AUC, lowest AUC, detected, false alarms")
    for name, model in [
        ("lymphography", CBOD(categorical=range(18))),
        ("Wisconsin", CBOD()),
        ("Wisconsin, outlier_share=0.08", CBOD(outlier_share=0.08)),
    ]:
        rng, found = np.random.default_rng(0), []
        for _ in range(20):
            if name == "lymphography":
                rows = rng.permutation(lymph)
                X, truth = rows[:, 1:], np.isin(rows[:, 0], [1, 4])
            else:
                rows = rng.permutation(cells[np.r_[benign, rng.choice(malignant, 39, False)]])
                X, truth = rows[:, 1:-1], rows[:, -1] == 4
            alarms = model.fit_predict(X) == -1
            found.append([roc_auc_score(truth, model.outlier_scores_), *rates(alarms, truth)])
        auc, detected, false_alarms = np.transpose(found)
        show(name, [auc.mean(), auc.min(), detected.mean(), false_alarms.mean()])


def micro() -> None:
    """Fit on 60% of up to 5,000 rows, with a share of their outliers flagged; test on the rest."""
    print("Mean AUC and average precision of MicroClassifier, then of a 20-neighbour vote")
    for share in (0.1, 0.5, 1):
        found = []
        for name in SETS:
            X, truth = labelled_set(name, 5000)
            cut = len(X) * 6 // 10
            outliers = np.flatnonzero(truth[:cut])
            y = np.ones(cut)
            y[outliers[: round(share * len(outliers))]] = -1
            peer = make_pipeline(StandardScaler(), KNeighborsClassifier(20, weights="distance"))
            scores = [
                MicroClassifier().fit(X[:cut], y).outlier_score(X[cut:]),
                peer.fit(X[:cut], y).predict_proba(X[cut:])[:, 0],
            ]
            measures = (roc_auc_score, average_precision_score)
            found.append([measure(truth[cut:], s) for s in scores for measure in measures])
        show(f"{share:.0%} flagged", np.mean(found, axis=0))


def relief() -> None:
    """Against ReliefF on all of up to 2,000 rows; 100 sampled rows, thirty seeds."""
    print("Relative error, then the share of the best half of the columns found: active, random")
    for name in SETS:
        X, y = labelled_set(name, 2000)
        full = ActiveRelief(n_samples=None).fit(X, y)
        truth, errors, overlaps = full.feature_importances_, [], []
        for sampling in ("active", "random"):
            models = [
                ActiveRelief(n_samples=100, sampling=sampling, random_state=seed).fit(X, y)
                for seed in range(30)
            ]
            gaps = [np.linalg.norm(model.feature_importances_ - truth) for model in models]
            errors.append(np.mean(gaps) / np.linalg.norm(truth))
            overlaps.append(np.mean([model.get_support()[full.get_support()] for model in models]))
        show(name, errors + overlaps)


def streams() -> None:
    """Fit on 500 normal rows, then judge and learn blocks of 100 in which 1% are outliers."""
    print("Mean detected, false alarms (1% asked) and AUC")
    for kind in (OversamplingPCA, CBOD, GaussianMixture):
        rng, found = np.random.default_rng(0), []
        for name in ["annthyroid", "cover", "mammography", "pendigits", "satellite", "shuttle"]:
            X, truth = labelled_set(name, 10_000)
            normal, outliers = np.flatnonzero(~truth), np.flatnonzero(truth)
            model = kind(false_alarm_rate=0.01).fit(X[normal[:500]])
            rows = rng.permutation(np.r_[normal[500:], outliers[: len(normal) // 100]])
            p_values = []
            for block in np.array_split(X[rows], len(rows) // 100):
                p_values += list(model.p_value(block))
                model.partial_fit(block)
            p, truth = np.array(p_values), truth[rows]
            found.append([*rates(p <= 0.01, truth), roc_auc_score(truth, -p)])
        show(kind.__name__, np.mean(found, axis=0))


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    for part in chosen_parts(__doc__, pendigits, kdd, cbod, micro, relief, streams):
        print(f"\n{part.__name__}: {part.__doc__}")
        part()
