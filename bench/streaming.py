"""Speed and memory of streaming detectors and of `outskirts stream`.

python bench/streaming.py [river] [memory] [command]
"""

import subprocess
import sys
import tempfile
import time
from typing import IO

import numpy as np
import psutil

import outskirts
from harness import best_time, standardised_set
from parts import chosen_parts


def river() -> None:
    """Microseconds per row to score and learn shuttle's rows, after fitting on 2,000."""
    from river.anomaly import HalfSpaceTrees

    X = standardised_set("shuttle")
    unit_rows = [
        dict(enumerate(row)) for row in ((X - X.min(0)) / np.ptp(X, axis=0))[:7000].tolist()
    ]
    trees = HalfSpaceTrees(seed=0)

    def feed(rows: list[dict[int, float]]) -> None:
        for row in rows:
            trees.score_one(row)
            trees.learn_one(row)

    feed(unit_rows[:2000])
    peer = best_time(lambda: feed(unit_rows[2000:]))[0] / 5000 * 1e6
    print(f"HalfSpaceTrees: {peer:.1f}\nBatches of 1, 100, 1,000 and 10,000 rows")
    for model in [
        outskirts.OversamplingPCA(solver="online"),
        outskirts.OversamplingPCA(),
        outskirts.CBOD(),
        outskirts.GaussianMixture(),
    ]:
        times = []
        for size in (1, 100, 1000, 10_000):
            model.fit(X[:2000])
            rows = X[2000 : 2000 + min(1000 * size, 40_000)]
            batches = np.split(rows, len(rows) // size)
            seconds = best_time(lambda m=model, b=batches: list(map(m.partial_fit, b)), 0.3)[0]
            times.append(seconds / len(rows) * 1e6)
        print(f"{model!r:34}", *(f"{t:8.3f} ({peer / t:.1f}x)" for t in times))


def memory() -> None:
    """Resident megabytes after each million of ten million rows of ten columns."""
    rng = np.random.default_rng(0)
    model = outskirts.OversamplingPCA(solver="online")
    for _ in range(10):
        for _ in range(100):
            model.partial_fit(rng.random((10_000, 10)) + rng.random((10_000, 1)))
        print(f"{psutil.Process().memory_info().rss / 1e6:.1f}", end=" ")
    print()


def command() -> None:
    """Shuttle as CSV from a file, once and five times over: rows a second, and peak megabytes."""
    X = standardised_set("shuttle")
    with tempfile.TemporaryDirectory() as folder:
        for method in ("oversampling-pca", "cbod", "gaussian-mixture"):
            for repeats in (1, 5):
                with tempfile.TemporaryFile() as table:
                    np.savetxt(table, np.tile(X, (repeats, 1)), "%.5f", ",")
                    table.seek(0)
                    options = ["--method", method, "--checkpoint", f"{folder}/{method}{repeats}"]
                    seconds, peak = _watched(["stream", *options], table)
                print(f"{method:18} {repeats * len(X) / seconds:8,.0f} {peak / 1e6:6.1f}")


def _watched(arguments: list[str], table: IO[bytes]) -> tuple[float, int]:
    start, peak = time.perf_counter(), 0
    silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen([sys.executable, "-m", "outskirts", *arguments], stdin=table, **silent)
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    if process.returncode:
        raise SystemExit(f"outskirts {' '.join(arguments)} failed.")
    return time.perf_counter() - start, peak


if __name__ == "__main__":
    for part in chosen_parts(__doc__, river, memory, command):
        print(f"\n{part.__name__}: {part.__doc__}")
        part()
