"""The lists of suspect labels beside cleanlab's, on .npz sets that hold `X` and `y` (1 = outlier).

Detector     `Detector.suspect_labels()`
cleanlab     `find_label_issues`, on LightGBM's out-of-fold probabilities
audit        `outskirts.audit`, on those same probabilities

In brackets is the F1 over the tasks in whose labels Detector found a signal.
"""

import argparse
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
from cleanlab.filter import find_label_issues
from lightgbm import LGBMClassifier
from sklearn.model_selection import cross_val_predict

import outskirts
from damage import DAMAGED, Task, tasks
from harness import print_table

REGIMES = (*DAMAGED, "reviewed", "clean")
KINDS = ("Wrong flags", "Missed outliers")


def listed_by(task: Task) -> tuple[dict[str, np.ndarray], bool]:
    """The rows that each method lists, and whether Detector found a signal in the labels."""
    flagged = (task.y == -1).astype(int)
    peer = LGBMClassifier(verbose=-1, n_jobs=1, random_state=0)
    chances = cross_val_predict(peer, task.X, flagged, cv=3, method="predict_proba")
    own = outskirts.Detector().fit(task.X, task.y).suspect_labels()
    lists = {
        "Detector": np.r_[own[:2]],
        "audit": np.r_[outskirts.audit(task.y, chances[:, 1])[:2]],
        "cleanlab": np.flatnonzero(find_label_issues(flagged, chances, n_jobs=1)),
    }
    return lists, own.has_signal


def figures(listed: np.ndarray, wanted: np.ndarray) -> tuple[float, float, float]:
    """Precision, recall and F1. An empty list has no precision, and an F1 of 0."""
    hits, count = (listed & wanted).sum(), listed.sum()
    return hits / count if count else np.nan, hits / wanted.sum(), 2 * hits / (count + wanted.sum())


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0])
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    results, signals, needless = defaultdict(list), defaultdict(list), defaultdict(list)
    for task in tasks(args.sets, args.seeds, REGIMES):
        if (flagged := task.y == -1).sum() < 3:
            continue
        lists, has_signal = listed_by(task)
        signals[task.regime].append(has_signal)
        is_wrong = flagged != task.is_outlier
        for method, rows in lists.items():
            listed = np.isin(np.arange(len(flagged)), rows)
            if task.regime == "clean":
                needless[method].append(len(rows) / flagged.sum())
            for kind, among in zip(KINDS, (flagged, ~flagged), strict=True):
                if (is_wrong & among).any():
                    found = figures(listed & among, is_wrong & among)
                    results[kind, method, task.regime].append((*found, has_signal))

    def cell(*key: str) -> str:
        found = np.array(results[key])
        with_signal = found[found[:, 3] > 0, 2].mean()
        return "{:.2f} / {:.2f} / {:.2f} ({:.2f})".format(*np.nanmean(found, 0)[:3], with_signal)

    for kind in KINDS:
        rows = [[method, *(cell(kind, method, r) for r in REGIMES[:-1])] for method in needless]
        print_table([f"{kind}: precision / recall / F1", *REGIMES[:-1]], rows)
    print_table(["", *REGIMES], [["A signal", *(f"{np.mean(signals[r]):.0%}" for r in REGIMES)]])
    shares = [f"{100 * np.mean(share):.0f}" for share in needless.values()]
    print_table(["With right labels", *needless], [["Rows listed for 100 flags", *shares]])


if __name__ == "__main__":
    main()
