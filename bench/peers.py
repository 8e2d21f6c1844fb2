"""Speed against the fastest peers, on shuffled and standardised sets with scale=False.

svdd       fit and scoring against OneClassSVM
svdd-hard  the same fit with nu at 0.01 and 0.5, and with gamma ten times larger
one-row    scoring one row, the Python call included
lof        KernelLOF against scikit-learn, scikit-learn-intelex and pykdtree
cbod       CBOD against PyOD's CBLOF, and its growth with the rows
wide       Gaussian and PCA on 300 rows by 2,000, with scale=True, against LedoitWolf and PCA
million    exact SVDD on a million rows against OneClassSVM on 200,000
memory     each fit's peak memory against its allowance
"""

import argparse
import multiprocessing
import resource
import timeit
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import outskirts
from harness import best_time, geometric_mean, print_table, standardised_set, write_json

SVDD_SETS = {
    "annthyroid": None,
    "optdigits": None,
    "shuttle": None,
    "campaign": 30_000,
    "cover": 50_000,
}
LOF_SETS = {"http": 200_000, "shuttle": None, "cover": 100_000, "aloi": None, "campaign": None}
Rows = list[dict[str, Any]]


def with_mean(rows: Rows, **labels: Any) -> Rows:
    ratios = {key: geometric_mean(r[key] for r in rows) for key in rows[0] if "ratio" in key}
    return [*rows, {"set": "geometric mean", **labels, **ratios}]


def fit_spheres(X: np.ndarray, nu: float, gamma: float) -> tuple[dict[str, float], Any, Any]:
    from sklearn.svm import OneClassSVM

    theirs, peer = best_time(lambda: OneClassSVM(nu=nu, gamma=gamma, cache_size=2000).fit(X))
    ours, model = best_time(lambda: outskirts.SVDD(nu=nu, gamma=gamma, scale=False).fit(X))
    rows, weights = peer.support_vectors_, peer.dual_coef_[0] / peer.dual_coef_.sum()
    peer_objective = 1 - weights @ outskirts.core.kernel_sums(rows, weights, rows, gamma=gamma)
    figures = {
        "peer s": theirs,
        "ours s": ours,
        "fit ratio": theirs / ours,
        "objective gain": model.objective_ / peer_objective - 1,
    }
    return figures, model, peer


def svdd() -> Rows:
    rows = []
    for name, count in SVDD_SETS.items():
        X = standardised_set(name, count)
        figures, model, peer = fit_spheres(X, 0.1, 1 / X.shape[1])
        theirs, ours = (best_time(partial(m.decision_function, X))[0] for m in (peer, model))
        rows.append({"set": name, **figures, "scoring ratio": theirs / ours})
    return with_mean(rows)


def svdd_hard() -> Rows:
    table = []
    for nu, widening in ((0.01, 1), (0.5, 1), (0.1, 10)):
        setting, rows = f"nu={nu}, gamma={widening}/d", []
        for name, count in SVDD_SETS.items():
            X = standardised_set(name, count)
            rows.append(
                {"set": name, "setting": setting} | fit_spheres(X, nu, widening / X.shape[1])[0]
            )
        table += with_mean(rows, setting=setting)
    return table


def one_row() -> Rows:
    X = standardised_set("cover", 2000)
    _, model, peer = fit_spheres(X, 0.1, 0.1)
    ours, theirs = (
        min(timeit.repeat(partial(m.decision_function, X[:1]), number=1000)) * 1e3
        for m in (model, peer)
    )
    return [{"peer µs": theirs, "ours µs": ours, "ratio": theirs / ours}]


def lof() -> Rows:
    from pykdtree.kdtree import KDTree
    from sklearn.neighbors import LocalOutlierFactor
    from sklearnex.neighbors import LocalOutlierFactor as IntelexLocalOutlierFactor

    peers = {
        "scikit-learn s": lambda X: LocalOutlierFactor(20, n_jobs=-1).fit(X),
        "intelex s": lambda X: IntelexLocalOutlierFactor(20, n_jobs=-1).fit(X),
        "pykdtree s": lambda X: KDTree(X).query(X, 21),  # the search alone
    }
    rows = []
    for name, count in LOF_SETS.items():
        X = standardised_set(name, count)
        ours = best_time(partial(outskirts.KernelLOF(20, scale=False).fit, X))[0]
        times = {peer: best_time(partial(fit, X))[0] for peer, fit in peers.items()}
        rows.append({"set": name, **times, "ours s": ours, "ratio": min(times.values()) / ours})
    return with_mean(rows)


def cbod() -> Rows:
    from pyod.models.cblof import CBLOF

    X, model = standardised_set("cover"), outskirts.CBOD(scale=False)
    ours, tenth = (best_time(partial(model.fit, part))[0] for part in (X, X[: len(X) // 10]))
    theirs = best_time(partial(CBLOF(random_state=0).fit, X))[0]
    return [{"peer s": theirs, "ours s": ours, "ratio": theirs / ours, "10x rows": ours / tenth}]


def wide() -> Rows:
    """Each fit ends with the training rows' scores."""
    from sklearn.covariance import LedoitWolf
    from sklearn.decomposition import PCA

    X = np.random.default_rng(0).normal(size=(300, 2000))

    def rebuilding_errors() -> np.ndarray:
        model = PCA(0.9).fit(X)
        return np.square(X - model.inverse_transform(model.transform(X))).sum(axis=1)

    rows = []
    for model, peer in [
        (outskirts.Gaussian(), lambda: LedoitWolf().fit(X).mahalanobis(X)),
        (outskirts.PCA(0.9), rebuilding_errors),
    ]:
        ours, theirs = (best_time(work, budget=5)[0] for work in (partial(model.fit, X), peer))
        rows.append(
            {
                "model": type(model).__name__,
                "peer s": theirs,
                "ours s": ours,
                "ratio": theirs / ours,
            }
        )
    return rows


def _million_rows() -> np.ndarray:
    """Rows of cover, drawn again and jittered so that none repeats."""
    X, rng = standardised_set("cover"), np.random.default_rng(0)
    return X[rng.integers(len(X), size=1_000_000)] + rng.normal(0, 0.1, (1_000_000, X.shape[1]))


def _fit_and_measure(model: Any, load: Any) -> tuple[float, float, float]:
    X = load()
    seconds = best_time(partial(model.fit, X), most=1)[0]
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, X.nbytes / 2**20


def in_a_new_process(model: Any, load: Any) -> tuple[float, float, float]:
    """Seconds to fit, the whole process's peak MB, and the input's MB."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(_fit_and_measure, model, load).result()


def million() -> Rows:
    from sklearn.svm import OneClassSVM

    ours, peak, _ = in_a_new_process(outskirts.SVDD(nu=0.01, gamma=0.1, scale=False), _million_rows)
    peer = OneClassSVM(nu=0.01, gamma=0.1, cache_size=2000)
    theirs = best_time(partial(peer.fit, _million_rows()[:200_000]), most=1)[0]
    return [{"peer s, 200,000 rows": theirs, "ours s, 1,000,000 rows": ours, "peak MB": peak}]


def memory() -> Rows:
    jobs = [(outskirts.SVDD(gamma="auto", scale=False), *item) for item in SVDD_SETS.items()]
    jobs += [(outskirts.KernelLOF(scale=False), *item) for item in LOF_SETS.items()]
    rows = []
    for model, name, count in [*jobs, (outskirts.CBOD(scale=False), "cover", None)]:
        _, peak, size = in_a_new_process(model, partial(standardised_set, name, count))
        rows.append(
            {
                "set": name,
                "model": type(model).__name__,
                "peak MB": peak,
                "4x input + 200 MB": 4 * size + 200,
            }
        )
    return rows


def main() -> None:
    suites = {
        suite.__name__.replace("_", "-"): suite
        for suite in (svdd, one_row, lof, cbod, wide, memory, svdd_hard, million)
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--only", nargs="+", choices=suites, default=list(suites))
    parser.add_argument("--json", type=Path, default=Path("peers.json"))
    args = parser.parse_args()
    results = {}
    for name in args.only:
        rows = results[name] = suites[name]()
        print(f"{name}:\n")
        cells = ([row.get(key, "") for key in rows[0]] for row in rows)
        print_table(
            list(rows[0]),
            ([f"{c:.3g}" if isinstance(c, float) else c for c in row] for row in cells),
        )
        write_json(args.json, results)


if __name__ == "__main__":
    main()
