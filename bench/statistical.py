"""Fit plus scoring on shuttle, against scikit-learn.

python bench/statistical.py [NAME ...] [--json FILE]
"""

import argparse
import warnings
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import covariance, ensemble, mixture, neighbors
from sklearn.metrics import roc_auc_score

import outskirts
from harness import best_time, data_folder, write_json

# scikit-learn's KDE takes minutes on all rows. Its time is linear in the queries.
KDE_QUERIES = 2000
COMPONENTS = 5
SAME_MIXTURE = {"scale": False, "reg_covar": 1e-6, "min_share": 0}


class PeerMixtureByBic:
    """The search that GaussianMixture makes by default."""

    def __init__(self, random_state: int) -> None:
        self.random_state = random_state

    def fit(self, X: np.ndarray) -> Any:
        best, lowest = None, np.inf
        for count in range(1, 11):
            model = mixture.GaussianMixture(count, random_state=self.random_state).fit(X)
            if (criterion := model.bic(X)) < lowest:
                best, lowest = model, criterion
            elif count >= best.n_components + 2:
                break
        return best


# Ours, the peer, and how many seeds to average: EM's result varies widely with its start.
PAIRS = {
    "gaussian-mixture": (
        partial(outskirts.GaussianMixture, COMPONENTS, **SAME_MIXTURE),
        partial(mixture.GaussianMixture, COMPONENTS),
        10,
    ),
    "gaussian-mixture-bic": (
        partial(outskirts.GaussianMixture, **SAME_MIXTURE),
        PeerMixtureByBic,
        1,
    ),
    "robust-gaussian": (partial(outskirts.Gaussian, robust=True), covariance.MinCovDet, 1),
    "isolation-forest": (
        outskirts.IsolationForest,
        partial(ensemble.IsolationForest, n_jobs=-1),
        10,
    ),
}


def fit_and_score(model: Any, X: np.ndarray) -> np.ndarray:
    model = model.fit(X)
    return model.mahalanobis(X) if hasattr(model, "mahalanobis") else -model.score_samples(X)


def compare(name: str, X: np.ndarray, y: np.ndarray) -> dict[str, float]:
    ours, peer, seeds = PAIRS[name]
    result = {}
    for side, make in (("ours", ours), ("peer", peer)):
        runs = [
            best_time(partial(fit_and_score, make(random_state=seed), X), budget=0.5)
            for seed in range(seeds)
        ]
        result[f"{side}_seconds"] = np.mean([seconds for seconds, _ in runs])
        result[f"{side}_auc"] = np.mean([roc_auc_score(y, scores) for _, scores in runs])
        if "mixture" in name:
            result[f"{side}_log_likelihood"] = -np.mean([scores for _, scores in runs])
    if "mixture" in name:
        # The same fits, with small components taken for outliers as they are by default.
        models = (ours(random_state=seed, min_share=0.05) for seed in range(seeds))
        result["ours_default_auc"] = np.mean(
            [roc_auc_score(y, fit_and_score(m, X)) for m in models]
        )
    return result


def compare_kde(X: np.ndarray, y: np.ndarray) -> dict[str, float]:
    model = outskirts.KDE(scale=False)
    seconds, scores = best_time(lambda: fit_and_score(model, X), budget=2)
    fitting, peer = best_time(lambda: neighbors.KernelDensity(bandwidth=model.bandwidth_).fit(X))
    scoring, expected = best_time(lambda: -peer.score_samples(X[:KDE_QUERIES]))
    return {
        "ours_seconds": seconds,
        "ours_auc": roc_auc_score(y[:KDE_QUERIES], scores[:KDE_QUERIES]),
        "peer_seconds": fitting + scoring * len(X) / KDE_QUERIES,
        "peer_auc": roc_auc_score(y[:KDE_QUERIES], expected),
        "largest_difference": abs(scores[:KDE_QUERIES] - expected).max(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["kde", *PAIRS])
    parser.add_argument("--json", type=Path)
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", "Determinant has increased")
    data = np.load(data_folder() / "sets" / "shuttle.npz")
    order = np.random.default_rng(0).permutation(len(data["y"]))
    X, y = data["X"][order].astype(float), data["y"][order]
    X = (X - X.mean(axis=0)) / X.std(axis=0)

    results = {}
    for name in arguments.names:
        found = compare_kde(X, y) if name == "kde" else compare(name, X, y)
        results[name] = found | {"times_faster": found["peer_seconds"] / found["ours_seconds"]}
        print(name, *(f"{key}={value:.4g}" for key, value in results[name].items()), flush=True)
    if arguments.json:
        write_json(arguments.json, results)


if __name__ == "__main__":
    main()
