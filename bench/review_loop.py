"""The review loop, on .npz sets that hold `X` and `y` (1 = outlier), and on invented tables.

finds     the outliers met in 100 looks, five at a time, over the most that could be met
records   the same on the example payments, beside reading down the scan's ranking
estimate  the expected finds in the next twenty looks, against those that came
speed     from a verdict to the next row on the page, with a verdict file
bound     how often the bound on the outliers left is ever too low, and how wide it is
"""

import argparse
import runpy
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, IsolationForest

import outskirts
from damage import read_set
from harness import print_table
from outskirts import _core
from outskirts.review.page import Page

LOOKS, BATCH, SLIPS = 100, 5, (0.0, 0.1)
payments = runpy.run_path(str(Path(__file__).parents[1] / "examples/make_payments.py"))["payments"]


def tasks(files: list[Path], seeds: int) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Up to 5,000 normal rows with 2.5% outliers; which those are; and a draw for the slips."""
    for file in files:
        X, truth = read_set(file)
        for seed in range(seeds):
            rng = np.random.default_rng([seed, len(X)])
            normal, outlying = (rng.permutation(np.flatnonzero(kind)) for kind in (~truth, truth))
            rows = np.r_[normal[:5000], outlying[: max(len(normal[:5000]) // 40, 10)]]
            rng.shuffle(rows)
            yield X[rows], truth[rows], rng.random(len(rows))


def looks_of(review: outskirts.Review, said: np.ndarray, told: list[float]) -> list[int]:
    """`told` gets the expected finds before each batch."""
    while len(review.verdicts) < LOOKS:
        told.append(review.expected_finds())
        for row in review.next(BATCH):
            review.record(row.row, "outlier" if said[row.row - 1] else "normal")
    return [row - 1 for row in review.verdicts]


def review_of(X: np.ndarray) -> outskirts.Review:
    columns = {f"x{at}": column for at, column in enumerate(X.T)}
    return outskirts.Review(columns, numeric=list(columns))


def by_forest(X: np.ndarray, said: np.ndarray, learns: bool) -> list[int]:
    unusual, seen = -IsolationForest(random_state=0).fit(X).score_samples(X), list[int]()
    while len(seen) < LOOKS:
        worths = unusual / 10
        if learns and len(set(said[seen])) == 2:
            trees = ExtraTreesClassifier(60, random_state=0).fit(X[seen], said[seen])
            worths += trees.predict_proba(X)[:, 1]
        worths[seen] = -np.inf
        seen += np.argsort(-worths)[:BATCH].tolist()
    return seen


def finds(files: list[Path], seeds: int) -> None:
    methods: dict[str, Callable[[np.ndarray, np.ndarray], list[int]]] = {
        "Review": lambda X, said: looks_of(review_of(X), said, []),
        "Isolation forest, then extra trees on the verdicts": lambda *task: by_forest(*task, True),
        "Isolation forest": lambda *task: by_forest(*task, False),
    }
    table = []
    for name, method in methods.items():
        met = [
            [truth[method(X, truth ^ (draw < s))].sum() / min(truth.sum(), LOOKS) for s in SLIPS]
            for X, truth, draw in tasks(files, seeds)
        ]
        table.append([name, *(f"{share:.3f}" for share in np.mean(met, axis=0))])
    print_table(["Share met", *(f"{share:.0%} slips" for share in SLIPS)], table)


def records(seeds: int) -> None:
    table = []
    for name, flagged_share in [("None", 0), ("A tenth of the frauds", 0.1)]:
        met = []
        for seed in range(seeds):
            columns, kinds = payments(20_000, seed)
            truth = kinds != ""
            flagged = truth & (np.random.default_rng(seed).random(len(truth)) < flagged_share)
            columns["fraud"] = np.where(flagged, 1, np.nan)
            ranking = outskirts.scan(columns, "fraud").ranking
            looks = looks_of(outskirts.Review(columns, "fraud"), truth, [])
            met.append([truth[looks].sum(), truth[ranking[~flagged[ranking]][:LOOKS]].sum()])
        table.append([name, *(f"{count:.0f}" for count in np.mean(met, axis=0))])
    print_table(["Flags at the start", "Review", "Down the ranking"], table)


def estimate(files: list[Path], seeds: int) -> None:
    pairs = []
    for X, truth, _ in tasks(files, seeds):
        told: list[float] = []
        came = truth[looks_of(review_of(X), truth, told)]
        pairs += [(told[at // BATCH], came[at : at + 20].sum()) for at in range(0, 81, BATCH)]
    expected, came = np.transpose(pairs)
    table = [
        [f"{low} to {high}", own.sum(), *(f"{part[own].mean():.1f}" for part in figures)]
        for low, high in [(0, 2), (2, 5), (5, 10), (10, 15), (15, 20), (0, 20)]
        for own, figures in [
            ((low <= expected) & (expected < high), (expected, came, abs(expected - came)))
        ]
    ]
    print_table(["Expected", "Cases", "Mean expected", "Mean found", "Mean error"], table)


def speed() -> None:
    table = []
    for count in (100_000, 1_000_000):
        X = np.random.default_rng(0).normal(size=(count, 20))
        X[:: count // 2000, :3] += 2.5
        plain = {f"x{at}": column for at, column in enumerate(X.T)}
        columns, kinds = payments(count)
        for name, data, label, truth in [
            ("20 numbers", plain, None, np.arange(count) % (count // 2000) == 0),
            ("Payments with labels", columns, "fraud", kinds != ""),
        ]:
            with tempfile.TemporaryDirectory() as folder:
                start = time.perf_counter()
                review = outskirts.Review(data, label, verdicts=Path(folder, "verdicts.csv"))
                (page := Page(review, "", "")).view("unchecked")
                cells = [name, f"{count:,}", f"{time.perf_counter() - start:.1f}"]
                for bulk in (0, 2000):
                    for row in review.next(bulk):
                        review.record(row.row, "outlier" if truth[row.row - 1] else "normal")
                    times = []
                    for _ in range(40):
                        (row,), start = review.next(), time.perf_counter()
                        review.record(row.row, "outlier" if truth[row.row - 1] else "normal")
                        page.view("unchecked")
                        times.append(time.perf_counter() - start)
                    cells.append(f"{np.median(times):.3f}, {max(times):.3f}")
            table.append(cells)
    header = ["Table", "Rows", "Start (s)", "First 40 verdicts: median, worst", "After 2,000"]
    print_table(header, table)


def bound() -> None:
    rng, rows, sizes, table = np.random.default_rng(0), 20_000, range(50, 1001, 50), []
    for outliers in (0, 100, 400, 2000):
        bounds = np.array(
            [
                [_core.review.most_outliers(rows, draw[:size], 0.95) for size in sizes]
                for draw in (rng.permutation(rows) < outliers for _ in range(1000))
            ]
        )
        medians = (f"{np.median(bounds[:, sizes.index(size)]):.0f}" for size in (300, 1000))
        table.append([outliers, f"{(bounds.min(axis=1) < outliers).mean():.1%}", *medians])
    print_table(["Outliers in 20,000 rows", "Ever too low", "Bound at 300", "At 1,000"], table)


def main() -> None:
    jobs = {
        "finds": lambda: finds(args.sets, args.seeds),
        "records": lambda: records(args.seeds),
        "estimate": lambda: estimate(args.sets, args.seeds),
        "speed": speed,
        "bound": bound,
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("experiment", choices=jobs)
    parser.add_argument("sets", nargs="*", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    jobs[args.experiment]()


if __name__ == "__main__":
    main()
