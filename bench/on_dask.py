"""Fits and scores a large Parquet table on a local Dask cluster whose workers have 1 GB each.

    python bench/on_dask.py [--rows 20000000] [--workers 2]

Needs the dask extra, Linux, and 4 GB of temporary disk space.
"""

import argparse
import resource
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow
import pyarrow.parquet
from dask.distributed import Client, LocalCluster

import outskirts
from tables import mixed_table

FILE_ROWS = 500_000


def write_part(folder: Path, start: int, n_rows: int) -> None:
    """In small row groups, so that making the table does not set the workers' peak memory."""
    writer = None
    for at in range(start, start + n_rows, 50_000):
        table = pyarrow.table(mixed_table(min(50_000, start + n_rows - at), 20, seed=at))
        path = folder / f"part-{start // FILE_ROWS}.parquet"
        writer = writer or pyarrow.parquet.ParquetWriter(path, table.schema)
        writer.write_table(table)
    writer.close()


def peak_megabytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def run(client: Client, folder: Path, n_rows: int) -> None:
    table, output = folder / "table", folder / "scored"
    table.mkdir()
    starts = range(0, n_rows, FILE_ROWS)
    client.gather([client.submit(write_part, table, s, min(FILE_ROWS, n_rows - s)) for s in starts])
    workers = set(client.nthreads())

    start = time.perf_counter()
    model = outskirts.distributed.fit(table, "flag").model
    print(f"fit and calibrate: {time.perf_counter() - start:.0f} s", flush=True)
    start = time.perf_counter()
    scored = outskirts.distributed.score(model, table, output, reasons=False)
    print(f"score {scored.n_rows:,} rows: {time.perf_counter() - start:.0f} s")
    peaks = client.run(peak_megabytes)
    print(f"peak MB: workers {sorted(peaks.values())}, this process {peak_megabytes()}")
    print(f"workers lost: {len(workers - set(peaks))}; outliers: {scored.n_outliers:,}")

    written = pyarrow.parquet.read_table(output, columns=["row", "score"])
    np.testing.assert_array_equal(written["row"], np.arange(1, n_rows + 1))
    last = pyarrow.parquet.read_table(table / f"part-{len(starts) - 1}.parquet")[-50_000:]
    np.testing.assert_array_equal(written["score"][-len(last) :], model.outlier_score(last))
    print(f"every row is written once; the last {len(last):,} score as in this process")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--workers", type=int, default=2)
    args = parser.parse_args()
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with (
        tempfile.TemporaryDirectory() as folder,
        LocalCluster(n_workers=args.workers, memory_limit="1GB", **local) as cluster,
        Client(cluster) as client,
    ):
        run(client, Path(folder), args.rows)


if __name__ == "__main__":
    main()
