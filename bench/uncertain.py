"""Speed and accuracy of outskirts.uncertain, beside scikit-learn and beside ignoring the errors."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.cluster import DBSCAN
from sklearn.datasets import make_blobs, make_moons
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score, roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.neighbors import LocalOutlierFactor, NearestNeighbors
from sklearn.svm import SVC

from damage import read_set
from harness import best_time, data_folder, print_table
from outskirts.uncertain import FDBSCAN, TSVC, DensityOutliers, UncertainArray
from parts import chosen_parts

SPEED_ONLY = ("aloi", "http")
Rng = np.random.Generator

# Error sizes, in standard deviations of the clean column.
DESIGNS: dict[str, Callable[[Rng, tuple[int, int]], np.ndarray]] = {
    "per cell, log-uniform 0.05 to 2": lambda rng, shape: 0.05 * 40 ** rng.random(shape),
    "a tenth of the cells 3, the rest 0.1": lambda rng, shape: np.where(
        rng.random(shape) < 0.1, 3, 0.1
    ),
    "per row, log-uniform 0.05 to 2": lambda rng, shape: 0.05 * 40 ** rng.random((shape[0], 1)),
    "per cell, uniform 0 to 1": lambda rng, shape: rng.random(shape),
    "per cell, uniform 0 to 2": lambda rng, shape: 2 * rng.random(shape),
    "per cell, log-uniform 0.01 to 0.5": lambda rng, shape: 0.01 * 50 ** rng.random(shape),
}


def standardised(X: np.ndarray) -> np.ndarray:
    X = X[:, X.std(axis=0) > 0]
    return (X - X.mean(axis=0)) / X.std(axis=0)


def labelled_sets(rows: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each set cut to about `rows`, keeping its outlier share but at least 30 outliers."""
    sets = []
    for path in sorted((data_folder() / "sets").glob("*.npz")):
        if path.stem in SPEED_ONLY:
            continue
        (X, y), rng = read_set(path), np.random.default_rng(0)
        kinds = (rng.permutation(np.flatnonzero(kind)) for kind in (~y, y))
        kept = np.concatenate([kind[: max(30, len(kind) * rows // len(y))] for kind in kinds])
        kept = rng.permutation(kept)
        sets.append((standardised(X[kept]), y[kept]))
    return sets


def measured(X: np.ndarray, design: str, size: float = 1.0) -> UncertainArray:
    rng = np.random.default_rng(1)
    errors = size * DESIGNS[design](rng, X.shape)
    return UncertainArray(X + errors * rng.normal(size=X.shape), errors)


def report(title: str, sets: list, judge: Callable[..., tuple[float, float]]) -> None:
    rows = []
    for design in DESIGNS:
        aware, blind = np.transpose([judge(X, y, design) for X, y in sets])
        means = f"{aware.mean():.3f}", f"{blind.mean():.3f}", f"{np.mean(aware - blind):+.3f}"
        rows.append([design, *means, f"{np.sum(aware > blind)} of {len(sets)}"])
    print_table([title, "With errors", "Blind", "Gain", "Sets better"], rows)


def outliers() -> None:
    def judge(X: np.ndarray, y: np.ndarray, design: str) -> tuple[float, float]:
        rows = measured(X, design)
        fits = (DensityOutliers().fit(given) for given in (rows, rows.values))
        return tuple(roc_auc_score(y, fit.outlier_scores_) for fit in fits)

    sets = labelled_sets(1500)
    report("DensityOutliers, AUC", sets, judge)
    clean = [roc_auc_score(y, DensityOutliers().fit(X).outlier_scores_) for X, y in sets]
    print(f"Without noise: {np.mean(clean):.3f}")


def classes() -> None:
    """Trained on noisy rows, and tested on clean ones."""
    for kernel in ("linear", "rbf"):

        def judge(X: np.ndarray, y: np.ndarray, design: str, kernel: str = kernel) -> tuple:
            train, test, known, hidden = train_test_split(
                X, y, test_size=0.5, stratify=y, random_state=0
            )
            rows = measured(train, design)
            fits = TSVC(kernel=kernel).fit(rows, known), SVC(kernel=kernel).fit(rows.values, known)
            return tuple(roc_auc_score(hidden, fit.decision_function(test)) for fit in fits)

        report(f"TSVC, {kernel}, AUC", labelled_sets(1000), judge)


def clusters() -> None:
    """Adjusted Rand index. The errors are a quarter of the designs' sizes."""

    def usual_eps(X: np.ndarray) -> float:
        return float(
            np.quantile(NearestNeighbors(n_neighbors=4).fit(X).kneighbors()[0][:, -1], 0.9)
        )

    def at_best_eps(X: np.ndarray, y: np.ndarray, design: str) -> tuple[float, float]:
        rows, radii = measured(X, design, 0.25), usual_eps(X) * np.sqrt(2) ** np.arange(-1, 4)
        return tuple(
            max(adjusted_rand_score(y, kind(eps).fit_predict(given)) for eps in radii)
            for kind, given in ((FDBSCAN, rows), (DBSCAN, rows.values))
        )

    planes = [standardised(PCA(2, random_state=0).fit_transform(X)) for X, _ in labelled_sets(500)]
    sets = [(X, DBSCAN(usual_eps(X)).fit_predict(X)) for X in planes]
    report("FDBSCAN, against DBSCAN on the clean plane", sets, at_best_eps)
    shapes = [make_moons(600, noise=0.07, random_state=seed) for seed in range(5)]
    shapes += [make_blobs(600, centers=5, cluster_std=0.7, random_state=seed) for seed in range(5)]
    report("FDBSCAN, moons and blobs", [(standardised(X), y) for X, y in shapes], at_best_eps)


def speed() -> None:
    table = pd.read_csv(data_folder() / "tables" / "SDSS_QSO.tab.gz", sep=r"\s+")
    bands = [f"{band}_mag" for band in "ugriz"]
    rows = UncertainArray(table[bands], table[[f"sig_{band}" for band in bands]])
    rng = np.random.default_rng(0)
    tenth = rows[rng.permutation(len(rows))[: len(rows) // 10]]
    values, errors = np.tile(rows.values, (10, 1)), np.tile(rows.errors, (10, 1))
    tenfold = UncertainArray(values + errors * rng.normal(size=values.shape), errors)
    small, whole, large = (
        best_time(lambda X=X: DensityOutliers().fit(X), 12, 3)[0] for X in (tenth, rows, tenfold)
    )
    peer = best_time(lambda: LocalOutlierFactor(n_jobs=-1).fit(rows.values), 12, 3)[0]
    print(f"DensityOutliers {whole:.3f} s, LocalOutlierFactor {peer:.3f} s: {whole / peer:.2f}x")
    print(f"A tenth of the rows: {small:.3f} s; all take {whole / small:.1f}x that")
    print(f"Ten times the rows: {large:.2f} s, {large / whole:.1f}x")

    for name, X, eps in [
        ("even", rng.random((50_000, 2)), 0.006),
        ("blobs", make_blobs(50_000, centers=10, random_state=0)[0], 0.2),
    ]:
        peer = min(
            best_time(lambda X=X, eps=eps, n=n: DBSCAN(eps, n_jobs=n).fit(X), 0.5)[0]
            for n in (1, -1)
        )
        for distribution in ("gaussian", "uniform"):
            for share in (0.02, 0.1, 0.2):
                given = X, share * eps * rng.uniform(0.5, 1.5, X.shape), distribution
                own = best_time(lambda g=given, e=eps: FDBSCAN(e).fit(UncertainArray(*g)), 0.3)[0]
                print(
                    f"FDBSCAN, {name}, {distribution} errors {share} eps: {own:.3f} s, "
                    f"DBSCAN {peer:.3f} s: {own / peer:.2f}x"
                )


if __name__ == "__main__":
    for part in chosen_parts(__doc__, speed, outliers, clusters, classes):
        part()
