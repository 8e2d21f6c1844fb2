"""The table of all detectors in docs/benchmarks.md, and the figure of docs/which-detector.md.

python bench/guide.py table | variants
python bench/guide.py figure docs/images/boundaries.png
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

import outskirts
from damage import DAMAGED, Task, tasks
from harness import data_folder, print_table
from outskirts.findings.methods import METHODS

MOST_ROWS = 2000
DETECTORS: dict[str, Callable[..., Any]] = {
    **{kind.__name__: kind for kind in METHODS.values()},
    "Gaussian(robust=True)": partial(outskirts.Gaussian, robust=True),
}
# Other settings of the statistical detectors.
VARIANTS: dict[str, Callable[..., Any]] = {
    "GaussianMixture(min_share=0)": partial(outskirts.GaussianMixture, min_share=0),
    "KDE('scott')": partial(outskirts.KDE, "scott"),
    "KNN(5)": partial(outskirts.KNN, 5),
    "KNN(method='kth')": partial(outskirts.KNN, method="kth"),
    "KNN(metric='mahalanobis')": partial(outskirts.KNN, metric="mahalanobis"),
    "Regression(robust=False)": partial(outskirts.Regression, robust=False),
    "Univariate('grubbs')": partial(outskirts.Univariate, "grubbs"),
    "Univariate('boxplot')": partial(outskirts.Univariate, "boxplot"),
}


def measure(model: Any, task: Task) -> tuple[float, float, float]:
    """AUC and average precision on the test rows, and the seconds that fitting took."""
    start = time.perf_counter()
    model.fit(task.X, task.y)
    seconds = time.perf_counter() - start
    scores, truth = model.outlier_score(task.X_test), task.is_outlier_test
    return roc_auc_score(truth, scores), average_precision_score(truth, scores), seconds


def compare(detectors: dict[str, Callable[..., Any]]) -> None:
    files = sorted((data_folder() / "sets").glob("*.npz"))
    every = list(tasks(files, regimes=(*DAMAGED, "none", "normal"), most_rows=MOST_ROWS))
    labelled = [task for task in every if task.regime in DAMAGED]
    unlabelled = [task for task in every if task.regime == "none"]
    rows = []
    for label, make in detectors.items():
        model = make()
        without = [measure(model, task) for task in unlabelled]
        clean = [measure(model, task) for task in every if task.regime == "normal"]
        damaged = [measure(model, task) for task in labelled] if model.uses_labels else without
        cells = ["{:.3f} / {:.3f}".format(*np.mean(part, 0)) for part in (damaged, without, clean)]
        cells[0] = cells[0] if model.uses_labels else "-"
        milliseconds = 1000 * np.median(damaged, axis=0)[2]
        rows.append([f"`{label}`", *cells, f"{milliseconds:.1f}"])
    print_table(["Detector", "Damaged labels", "No labels", "Clean rows", "Fit, ms"], rows)


def plane_rows() -> tuple[np.ndarray, np.ndarray]:
    """An arc and a blob, with a few flags on a small group and on scattered rows."""
    rng = np.random.default_rng(0)
    angles = rng.uniform(0.3, 2.8, 320)
    arc = 3 * np.c_[np.cos(angles), np.sin(angles)] + rng.normal(0, 0.22, (320, 2))
    blob = rng.normal([1.5, -1.2], [0.7, 0.35], (180, 2))
    group = rng.normal([-2.6, -1.6], 0.15, (8, 2))
    X = np.r_[arc, blob, group, rng.uniform([-4, -2.5], [4, 4], (10, 2))]
    y = np.ones(len(X))
    y[[3, 400, 500, 501, 502, 503, 504, 508, 510, 512]] = -1
    return X, y


def draw_figure(path: Path) -> None:
    from matplotlib.figure import Figure
    from PIL import Image

    X, y = plane_rows()
    figure = Figure(figsize=(12, 5.6), layout="constrained")
    shown = {label: make for label, make in DETECTORS.items() if label != "DensityOutliers"}
    panels = figure.subplots(3, len(shown) // 3 + 1).ravel()
    for ax in panels:
        ax.set_axis_off()
    for ax, (label, make) in zip(panels, shown.items(), strict=False):
        outskirts.plot.decision_boundary(make(false_alarm_rate=0.05).fit(X, y), X, y, ax=ax)
        ax.get_legend().remove()
        ax.set_title(label, fontsize=10)
    panels[-1].legend(*panels[0].get_legend_handles_labels(), loc="center", frameon=False)
    figure.savefig(path, dpi=90)
    Image.open(path).convert("RGB").quantize(128, Image.Quantize.FASTOCTREE).save(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("table")
    commands.add_parser("variants")
    commands.add_parser("figure").add_argument("path", type=Path)
    arguments = parser.parse_args()
    if arguments.command == "figure":
        draw_figure(arguments.path)
    else:
        compare(DETECTORS if arguments.command == "table" else VARIANTS)


if __name__ == "__main__":
    main()
