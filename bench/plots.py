"""The pictures of the benchmarks."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure


def accuracy(
    by_set: Mapping[str, Mapping[str, float]],
    reliability: Mapping[str, Sequence[Sequence[float]]],
    path: Path,
) -> None:
    """`by_set` holds each method's AUC by set, and `reliability` (predicted, observed) pairs."""
    figure = Figure(figsize=(10, 4.6), layout="constrained")
    left, right = figure.subplots(1, 2)
    first = next(iter(by_set.values()))
    names = sorted(first, key=first.__getitem__)
    for marker, (method, aucs) in zip("ox+1_", by_set.items(), strict=False):
        left.plot([aucs[name] for name in names], names, marker, label=method)
    left.set(title="AUC under damaged labels")
    right.plot([0, 1], [0, 1], ":", color="grey")
    for regime, pairs in reliability.items():
        right.plot(*np.transpose(pairs), ".-", label=regime)
    right.set(title="outlier_proba_", xlabel="predicted", ylabel="share that are outliers")
    for ax in (left, right):
        ax.grid(alpha=0.3)
        ax.legend()
    figure.savefig(path)
