"""What the benchmarks share: data, timing and output."""

import json
import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import outskirts


def data_folder() -> Path:
    if "OUTSKIRTS_DATA" not in os.environ:
        raise SystemExit("Set OUTSKIRTS_DATA to the data folder; docs/benchmarks.md describes it.")
    return Path(os.environ["OUTSKIRTS_DATA"])


def standardised_set(name: str, rows: int | None = None) -> np.ndarray:
    """The set's rows, shuffled, cut to `rows` and standardised."""
    X = np.load(data_folder() / "sets" / f"{name}.npz")["X"].astype(float)
    X = np.random.default_rng(0).permutation(X)[:rows]
    deviations = X.std(axis=0)
    return np.ascontiguousarray((X - X.mean(axis=0)) / np.where(deviations > 0, deviations, 1))


def best_time(work: Callable[[], Any], budget: float = 1.0, most: int = 30) -> tuple[float, Any]:
    """The shortest of up to `most` runs that start within `budget` seconds, and the last result."""
    times: list[float] = []
    while len(times) < most and sum(times) < budget:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def measure_process(*arguments: object) -> tuple[float, float]:
    """A Python process's seconds, and its peak memory in MB."""
    # A child's peak starts from its parent's size, so a small process stands between.
    launcher = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", launcher, sys.executable, *map(str, arguments)]
    seconds, kilobytes = subprocess.check_output(command, stderr=subprocess.DEVNULL).split()
    return float(seconds), int(kilobytes) / 1024


def geometric_mean(values: Iterable[float]) -> float:
    return float(np.exp(np.mean(np.log(list(values)))))


def write_json(path: Path, results: Any) -> None:
    machine = {"platform": platform.platform(), **outskirts.build_info()}
    path.write_text(json.dumps({"machine": machine, "results": results}, indent=1) + "\n")


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """As Markdown, with aligned columns."""
    lines = [[str(cell) for cell in row] for row in (header, ["---"] * len(header), *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("| " + " | ".join(map(str.ljust, line, widths, strict=True)) + " |")
    print(flush=True)
