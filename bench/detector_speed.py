"""Detector's time against boosted trees on equal threads, and its growth with the rows."""

import argparse
import warnings
from functools import partial

import numpy as np

import outskirts
from damage import DAMAGED, Task, damaged_labels, read_set, tasks
from harness import best_time, data_folder, print_table

THREADS = sorted({1, outskirts.build_info()["threads"]})


def cover() -> tuple[np.ndarray, np.ndarray]:
    return read_set(data_folder() / "sets" / "cover.npz")


def small() -> None:
    """Fit and scoring on the accuracy benchmark's tasks."""
    from catboost import CatBoostClassifier

    def ours(task: Task, threads: int) -> None:
        model = outskirts.Detector(n_jobs=threads).fit(task.X, task.y)
        model.outlier_score(task.X_test), model.predict(task.X_test)

    def theirs(task: Task, threads: int) -> None:
        model = CatBoostClassifier(
            200, 0.03, border_count=64, thread_count=threads, verbose=0, allow_writing_files=False
        )
        model.fit(task.X, (task.y == -1).astype(int)).predict_proba(task.X_test)

    work, rows = list(tasks(sorted(data_folder().glob("sets/*.npz")), regimes=DAMAGED)), []
    for threads in THREADS:
        times = [
            [best_time(partial(f, t, threads), most=1)[0] for f in (theirs, ours)] for t in work
        ]
        peer, own = np.mean(times, axis=0)
        rows.append([threads, f"{peer:.3f}", f"{own:.3f}", f"{own / peer:.2f}"])
    print_table(["Threads", "CatBoost, s", "Detector, s", "Ratio"], rows)


def large() -> None:
    """Fit on all of cover."""
    from lightgbm import LGBMClassifier

    (X, truth), rows = cover(), []
    for regime in DAMAGED:
        y = damaged_labels(X, truth, regime, np.random.default_rng(0))
        peer = best_time(partial(LGBMClassifier(verbose=-1, n_jobs=THREADS[-1]).fit, X, y == -1))[0]
        own = best_time(partial(outskirts.Detector().fit, X, y))[0]
        rows.append([regime, f"{peer:.2f}", f"{own:.2f}", f"{own / peer:.2f}"])
    print_table(["Labels", "LightGBM, s", "Detector, s", "Ratio"], rows)


def growth() -> None:
    """Fit on rows of cover, drawn again and jittered."""
    (X, truth), rng, rows, before = cover(), np.random.default_rng(0), [], np.nan
    for count in (10**4, 10**5, 10**6, 10**7):
        picks = rng.integers(len(X), size=count)
        drawn = X[picks] + rng.normal(size=(count, X.shape[1])) * X.std(axis=0) / 20
        y = damaged_labels(drawn, truth[picks], "half", rng)
        seconds = best_time(partial(outskirts.Detector().fit, drawn, y))[0]
        rows.append([f"{count:,}", f"{seconds:.3g}", f"{seconds / before:.1f}" if rows else ""])
        before = seconds
    print_table(["Rows", "Fit, s", "Times the line above"], rows)


def main() -> None:
    suites = {suite.__name__: suite for suite in (small, large, growth)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=suites, default=list(suites))
    warnings.filterwarnings("ignore", "false_alarm_rate")
    for name in parser.parse_args().only:
        suites[name]()


if __name__ == "__main__":
    main()
