"""Accuracy under damaged labels, on a folder of .npz sets that hold `X` and `y` (1 = outlier).

detector       Detector beside its peers, by regime and by set; the reliability of outlier_proba_;
               false alarms; alarms for a planted cell
ablation       Detector, fitted again without each member in turn
soft-svdd      SVDD and the forms of SoftSVDD, by regime
feature-noise  SVDD and the four published soft forms, with noise in the features
"""

import argparse
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, IsolationForest
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler

import outskirts
import plots
from damage import DAMAGED, REGIMES, Task, read_set, split, tasks
from harness import print_table

PUBLISHED_FORMS: dict[str, Callable[[], Any]] = {
    f"{mode}, {likelihood}": partial(
        outskirts.SoftSVDD, mode=mode, likelihood=likelihood, margin=0, nu=0.1, gamma="scale"
    )
    for mode in ("single", "bi")
    for likelihood in ("kernel_kmeans", "kernel_lof")
}
MARGIN_FORMS: dict[str, Callable[[], Any]] = {
    "margin, single, kernel_lof": partial(outskirts.SoftSVDD, likelihood="kernel_lof"),
    "margin, bi, forest": partial(outskirts.SoftSVDD, mode="bi"),
    "margin, single, forest (default)": outskirts.SoftSVDD,
}
# Each member, with the regimes in which it has much weight.
MEMBERS = {
    **dict.fromkeys(["small_trees", "nearness", "discriminant", "relevant_distance"], DAMAGED),
    **dict.fromkeys(["deep_trees", "boosted_trees"], (*DAMAGED, "clean")),
    **dict.fromkeys(["cleared_trees", "svdd"], (*DAMAGED, "reviewed", "clean")),
    **dict.fromkeys(["isolation", "distance", "local_distance"], ("none",)),
    **dict.fromkeys(["neighbours", "mixture"], ("normal",)),
}
PROBABILITY_EDGES = (0, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 1)


class Board:
    """Each method's AUC and average precision on each task."""

    def __init__(self) -> None:
        self.entries: dict[str, list[tuple[str, str, float, float]]] = defaultdict(list)

    def add(self, method: str, task: Task, scores: np.ndarray) -> None:
        truth = task.is_outlier_test
        figures = roc_auc_score(truth, scores), average_precision_score(truth, scores)
        self.entries[method].append((task.name, task.regime, *figures))

    def mean(self, method: str, regimes: Sequence[str], name: str | None = None) -> str:
        chosen = [e for e in self.entries[method] if e[1] in regimes and name in (None, e[0])]
        if {e[1] for e in chosen} != set(regimes):
            return ""
        return "{:.3f} / {:.3f}".format(*np.mean([e[2:] for e in chosen], axis=0))

    def print_by_regime(self, title: str) -> None:
        met = {entry[1] for entries in self.entries.values() for entry in entries}
        groups = {regime: [regime] for regime in REGIMES if regime in met} | {"damaged": DAMAGED}
        rows = [[m, *(self.mean(m, group) for group in groups.values())] for m in self.entries]
        print_table([title, *groups], rows)

    def aucs_by_set(self) -> dict[str, dict[str, float]]:
        return {
            method: {
                name: np.mean([e[2] for e in entries if e[0] == name and e[1] in DAMAGED])
                for name in dict.fromkeys(entry[0] for entry in entries)
            }
            for method, entries in self.entries.items()
        }

    def print_by_set(self) -> None:
        names = dict.fromkeys(entry[0] for entry in next(iter(self.entries.values())))
        rows = [[n, *(self.mean(m, DAMAGED, n) for m in self.entries)] for n in names]
        print_table(["Damaged labels", *self.entries], rows)


def add_peers(board: Board, task: Task) -> None:
    flagged = task.y == -1
    isolation = IsolationForest(random_state=0).fit(task.X[~flagged])
    board.add("Isolation forest", task, -isolation.score_samples(task.X_test))
    scaler = StandardScaler().fit(task.X)
    index = NearestNeighbors().fit(scaler.transform(task.X[~flagged]))
    board.add("5 neighbours", task, index.kneighbors(scaler.transform(task.X_test))[0].mean(axis=1))
    if not flagged.any():
        return
    everything = np.ones(len(flagged), bool)
    labelled = ~np.isnan(task.y) if (task.y == 1).any() else everything
    small = {"min_samples_leaf": 10, "max_features": 0.7, "max_leaf_nodes": 16, "bootstrap": True}
    for name, settings, rows in [
        ("Small extra trees", small, everything),
        ("Deep extra trees", {"min_samples_leaf": 2}, labelled),
    ]:
        trees = ExtraTreesClassifier(**settings, random_state=0).fit(task.X[rows], flagged[rows])
        board.add(name, task, trees.predict_proba(task.X_test)[:, 1])


def planted(task: Task) -> np.ndarray:
    """Normal rows, each with one cell five deviations beyond its column's range."""
    rows, rng, spreads = task.X_test[~task.is_outlier_test], np.random.default_rng(0), task.X.std(0)
    columns = rng.choice(np.flatnonzero(spreads), len(rows))
    ends = np.array([task.X.min(axis=0) - 5 * spreads, task.X.max(axis=0) + 5 * spreads])
    rows[np.arange(len(rows)), columns] = ends[rng.integers(2, size=len(rows)), columns]
    return rows


def alarm_share(model: Any, rows: np.ndarray) -> float:
    return float(np.mean(model.predict(rows) == -1))


def reliability_of(proba: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Per bin: the mean probability, the share of true outliers, and the share of all rows."""
    bins = np.digitize(proba, PROBABILITY_EDGES[1:-1])
    sums = [np.bincount(bins, w, len(PROBABILITY_EDGES) - 1) for w in (proba, truth, None)]
    counts = np.where(sums[2] > 0, sums[2], np.nan)
    return np.c_[sums[0] / counts, sums[1] / counts, counts / len(bins)]


def print_reliability(tables: dict[str, np.ndarray]) -> None:
    columns = []
    for table in tables.values():
        cells = [f"{said:.3f} → {seen:.3f}" if share > 0 else "" for said, seen, share in table]
        columns.append([*cells, f"{np.nansum(abs(table[:, 0] - table[:, 1]) * table[:, 2]):.3f}"])
    names = [f"{a:g} to {b:g}" for a, b in pairwise(PROBABILITY_EDGES)]
    print_table(["Predicted → observed", *tables], zip([*names, "Mean gap"], *columns, strict=True))


def detector(work: Iterable[Task], peers: bool, picture: Path | None) -> None:
    board, audits, alarms = Board(), defaultdict(list), defaultdict(list)
    unlabelled = []
    for task in work:
        model = outskirts.Detector().fit(task.X, task.y)
        board.add("Detector", task, model.outlier_score(task.X_test))
        if peers:
            add_peers(board, task)
        if task.regime != "normal":
            audits[task.regime].append(np.array([model.outlier_proba_, task.is_outlier]))
        normal = task.X_test[~task.is_outlier_test]
        alarms["Normal rows", task.regime].append(alarm_share(model, normal))
        if task.regime == "normal":
            unlabelled.append(alarm_share(outskirts.Detector().fit(task.X), normal))
        alarms["With a planted cell", task.regime].append(alarm_share(model, planted(task)))
    board.print_by_regime("AUC / average precision")
    board.print_by_set()
    tables = {r: reliability_of(*np.concatenate(pairs, axis=1)) for r, pairs in audits.items()}
    print_reliability(tables)
    if picture:
        plots.accuracy(board.aucs_by_set(), {r: t[:, :2] for r, t in tables.items()}, picture)
    kinds = dict.fromkeys(kind for kind, _ in alarms)
    rows = [[kind, *(f"{np.mean(alarms[kind, r]):.1%}" for r in REGIMES)] for kind in kinds]
    print_table(["Alarms where 1% is asked", *REGIMES], rows)
    mean, median = np.mean(unlabelled), np.median(unlabelled)
    print(f"Fitted on normal rows without labels: mean {mean:.1%}, median {median:.1%}\n")


def ablation(work: Iterable[Task]) -> None:
    board = Board()
    for task in work:
        whole = outskirts.Detector().fit(task.X, task.y)
        board.add("All members", task, whole.outlier_score(task.X_test))
        # Wide tables have no mixture, so nothing could take the neighbours' place.
        needed = "" if "mixture" in whole.member_scores(task.X[:1]) else "neighbours"
        for member in (name for name, regimes in MEMBERS.items() if task.regime in regimes):
            without = type("Detector", (outskirts.Detector,), {"_without": (member,)})
            model = whole if member == needed else without().fit(task.X, task.y)
            board.add(f"Without {member}", task, model.outlier_score(task.X_test))
    board.print_by_regime("Ablation")


def soft_svdd(work: Iterable[Task]) -> None:
    board = Board()
    for task in work:
        plain = outskirts.SVDD().fit(task.X[task.y != -1])
        board.add("SVDD on the unflagged rows", task, plain.outlier_score(task.X_test))
        forms = {"SVDD with negative examples": outskirts.SVDD} | PUBLISHED_FORMS | MARGIN_FORMS
        for name, make in forms.items():
            board.add(name, task, make().fit(task.X, task.y).outlier_score(task.X_test))
    board.print_by_regime("AUC / average precision")


def feature_noise(files: Sequence[Path], seeds: Sequence[int], most_rows: int) -> None:
    """Training rows are 95% normal and rightly labelled; a share of them gets Gaussian noise."""
    shares, aucs = (0, 0.1, 0.2, 0.3), defaultdict(list)
    for file in files:
        X, truth = read_set(file)
        for seed in seeds:
            rng = np.random.default_rng(seed)
            train, test = split(truth, most_rows, rng)
            normal = train[~truth[train]]
            train = np.r_[normal, train[truth[train]][: round(len(normal) * 5 / 95)]]
            y = np.where(truth[train], -1, 1)
            deviations = rng.uniform(0, 2 * X[train].std(axis=0))
            noise, draws = rng.normal(size=X[train].shape) * deviations, rng.random(len(train))
            for share in shares:
                noisy = X[train] + noise * (draws < share)[:, None]
                models = {"SVDD": outskirts.SVDD().fit(noisy[y == 1])}
                models |= {name: make().fit(noisy, y) for name, make in PUBLISHED_FORMS.items()}
                for name, model in models.items():
                    aucs[name, share].append(
                        roc_auc_score(truth[test], model.outlier_score(X[test]))
                    )
    names = dict.fromkeys(name for name, _ in aucs)
    rows = [[name, *(f"{np.mean(aucs[name, s]):.3f}" for s in shares)] for name in names]
    print_table(["AUC; noisy rows:", *(f"{share:.0%}" for share in shares)], rows)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("sets", nargs="+", type=Path, help="files, or folders of them")
    parser.add_argument(
        "--experiments", nargs="+", choices=("detector", "ablation", "soft-svdd", "feature-noise")
    )
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1])
    parser.add_argument("--rows", type=int, default=3000, help="the most rows to train or test on")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--plot", type=Path, help="a picture of the detector experiment")
    args = parser.parse_args()
    files = [
        f for path in args.sets for f in (sorted(path.glob("*.npz")) if path.is_dir() else [path])
    ]
    if not files:
        parser.error("no .npz file was found")
    warnings.filterwarnings("ignore", "false_alarm_rate")
    experiments = {
        "detector": lambda: detector(
            tasks(files, args.seeds, most_rows=args.rows), not args.no_peers, args.plot
        ),
        "ablation": lambda: ablation(tasks(files, args.seeds, most_rows=args.rows)),
        "soft-svdd": lambda: soft_svdd(tasks(files, args.seeds, DAMAGED, args.rows)),
        "feature-noise": lambda: feature_noise(files, args.seeds, args.rows),
    }
    for name in args.experiments or experiments:
        experiments[name]()


if __name__ == "__main__":
    main()
