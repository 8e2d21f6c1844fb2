"""The inner loops on one thread, at each instruction set that the CPU supports."""

import argparse
import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np

import outskirts
from harness import best_time, geometric_mean, print_table, write_json
from outskirts import _core, core

# Multiply-adds in one RBF value beyond one per column: the exponential's, and one in the sum.
EXTRA_MULTIPLY_ADDS = 7 if outskirts.build_info()["simd"] == "avx512" else 10


def measure() -> dict[str, dict[str, float]]:
    rng = np.random.default_rng(0)
    seconds, count = best_time(partial(_core.pairwise.multiply_add_peak, 10**7))
    peak = count / seconds
    rates, others = {}, {"Multiply-add peak, G/s": peak / 1e9}
    for columns in (10, 64):
        X = rng.normal(size=(20_000, columns))
        sums = partial(core.kernel_sums, X[:2000], np.ones(2000), X, n_jobs=1)
        rate = 2000 * len(X) / best_time(sums)[0]
        rates[f"RBF sums, {columns} columns, G values/s"] = rate / 1e9
        others[f"Share of the peak, {columns} columns"] = (
            rate * (columns + EXTRA_MULTIPLY_ADDS) / peak
        )

        seconds, solution = best_time(partial(core.solve_dual, X, 0, 10 / len(X), n_jobs=1))
        rates[f"Dual solver, {columns} columns, k rows/s"] = len(X) / seconds / 1e3
        others[f"Kernel values / (rows x support vectors), {columns} columns"] = (
            solution.kernel_evaluations / len(X) / np.count_nonzero(solution.coefficients)
        )
        seconds = best_time(partial(core.local_outlier_factor, X, n_jobs=1))[0]
        rates[f"LOF, {columns} columns, k rows/s"] = len(X) / seconds / 1e3
    return {"rates": rates, "others": others}


def measure_with(simd: str) -> dict[str, dict[str, float]]:
    """In a new process, since a process picks its instruction set once."""
    command, environment = (
        [sys.executable, __file__, "--child"],
        os.environ | {"OUTSKIRTS_SIMD": simd},
    )
    return json.loads(subprocess.check_output(command, env=environment))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", type=Path, default=Path("micro.json"))
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.child:
        return print(json.dumps(measure()))
    results = {simd: measure_with(simd) for simd in outskirts.build_info()["simd_supported"]}
    widest = list(results.values())[-1]
    rows = [
        [name, *(f"{found[group][name]:.3g}" for found in results.values())]
        for group in widest
        for name in widest[group]
    ]
    shares = (
        geometric_mean(found["rates"][name] / rate for name, rate in widest["rates"].items())
        for found in results.values()
    )
    print_table(
        ["", *results], [*rows, ["Speed against the widest", *(f"{s:.0%}" for s in shares)]]
    )
    write_json(args.json, results)


if __name__ == "__main__":
    main()
