"""Times whole commands, from file to file, against short Polars and LightGBM scripts.

    python bench/jobs.py [--rows 1000000] [--runs 5]

The Handbook's table comes from OUTSKIRTS_DATA. Needs Linux.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import rival_scripts
from harness import data_folder, measure_process, print_table


def claims(n_rows: int) -> pl.DataFrame:
    """An ID, 13 numbers, 5 categories and a label: 2% are outliers, and half of those flagged."""
    random = np.random.default_rng(0)
    is_outlier = random.random(n_rows) < 0.02
    columns = {"id": np.char.add("C", np.arange(10**7, 10**7 + n_rows).astype(str))}
    for at in range(13):
        values = random.normal(size=n_rows) + 3 * is_outlier * (random.random(n_rows) < 0.3)
        kinds = values.round(4), np.exp(3 + values).round(2), (40 + 10 * values).astype(int)
        columns[f"{('reading', 'amount', 'age')[at % 3]}{at}"] = kinds[at % 3]
    for levels in (3, 6, 12, 50, 200):
        codes = (levels * random.random(n_rows) ** 2).astype(int)
        columns[f"one_of_{levels}"] = np.char.add("kind ", np.arange(levels).astype(str))[codes]
    return pl.DataFrame(
        columns | {"flag": (is_outlier & (random.random(n_rows) < 0.5)).astype(int)}
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        table, model, booster, output = (
            Path(folder, name) for name in ("claims.csv", "claims.osk", "booster.txt", "out.csv")
        )
        claims(args.rows).write_csv(table)
        handbook = data_folder() / "records" / "handbook.parquet"
        with_history = ["--label", rival_scripts.LABEL, "--label-delay", "7d", "--save", model]
        jobs = {
            "scan": (table, ["scan", table, "--label", "flag", "--save", model]),
            "score": (table, ["score", model, table]),
            "history": (handbook, ["scan", handbook, *with_history]),
        }
        lines = []
        for job, (source, command) in jobs.items():
            ours = ["-m", "outskirts", *command, "-o", output]
            theirs = [rival_scripts.__file__, job, source, booster, output]
            runs = [measure_process(*ours) + measure_process(*theirs) for _ in range(args.runs)]
            seconds, megabytes, rival_seconds, rival_megabytes = zip(*runs, strict=True)
            own, rival = statistics.median(seconds), statistics.median(rival_seconds)
            times = (f"{figure:.2f}" for figure in (own, rival, own / rival))
            lines.append([job, *times, round(max(megabytes)), round(max(rival_megabytes))])
    print_table(["job", "ours s", "script s", "ratio", "ours MB", "script MB"], lines)


if __name__ == "__main__":
    main()
