"""Measures the context features: speed beside Polars, growth, one row's time, and memory.

    python bench/context.py [polars] [scale] [latency] [memory]

All but `scale` read the Fraud Detection Handbook's table from OUTSKIRTS_DATA.
"""

import copy
import time
import warnings
from functools import partial
from typing import Any

import numpy as np
import polars as pl
import psutil

import outskirts
from harness import best_time, data_folder, print_table
from outskirts._base.wording import Tally
from outskirts.io.frames import as_table
from parts import chosen_parts
from rival_scripts import AMOUNT, DELAY, KEYS, LABEL, TIME, window_features

RUN = (0, None)
SAME = ["idle", *(f"{stem}{n + 1}" for stem in ("count", "sum") for n in range(3))]
SAME += [f"{stem}{n}" for stem in ("flags", "flag_rate") for n in range(3)]


def handbook() -> pl.DataFrame:
    return pl.read_parquet(data_folder() / "records" / "handbook.parquet")


class Histories:
    """From a raw table to measures, as in `score`: it hashes the keys and fills the histories."""

    def __init__(self, table: pl.DataFrame) -> None:
        self.schema = outskirts.scan(table, LABEL, label_delay=DELAY).model.schema_
        self.empty = [emptied(each.model) for each in self.schema.context.histories]

    def measures(self, table: pl.DataFrame, names: list[str] | None = None) -> dict[str, Any]:
        records = self.schema.records_of(as_table(table), Tally("cell"))
        verdicts, found = 1.0 - 2 * table[LABEL].to_numpy(), {}
        for each, empty in zip(self.schema.context.histories, self.empty, strict=True):
            history, own = copy.deepcopy(empty), names or list(each.places)
            wanted = [each.places[name] for name in own]
            columns = history.observe(records, verdicts, False, wanted, None, RUN).T
            found |= {f"{each.key} {name}": c for name, c in zip(own, columns, strict=True)}
        return found


def emptied(history: Any) -> Any:
    state = history.state()
    return history.from_state(state | {n: state[n][:0] for n in state if ".held." in n})


def polars() -> None:
    table = handbook()
    histories = Histories(table)
    their_time, theirs = best_time(lambda: window_features(table), 5)
    our_time, ours = best_time(lambda: histories.measures(table, SAME), 5)
    all_time, every = best_time(lambda: histories.measures(table), 5)
    # Polars also counts the later rows of the same second.
    agreement = min(np.isclose(ours[n], theirs[n], 1e-3).mean() for n in ours if "idle" not in n)
    print_table(
        ["", "measures", "seconds", "times as fast"],
        [
            [name, count, f"{seconds:.2f}", f"{their_time / seconds:.1f}"]
            for name, count, seconds in [
                ("Polars", theirs.width, their_time),
                ("outskirts, the same", len(ours), our_time),
                ("outskirts, all", len(every), all_time),
            ]
        ],
    )
    print(f"Each measure agrees in at least {agreement:.2%} of the rows.\n")


def invented(rows: int, entities: int) -> pl.DataFrame:
    random = np.random.default_rng(0)
    seconds = np.sort(random.integers(60 * 86_400, size=rows))
    amounts = random.lognormal(4, 1, rows)
    is_fraud = amounts * random.lognormal(0, 0.3, rows) > 600
    return pl.DataFrame(
        {TIME: np.datetime64("2024-01-01", "ms") + 1000 * seconds}
        | {key: random.integers(entities, size=rows) for key in KEYS}
        | {AMOUNT: amounts, LABEL: 1 * is_fraud}
    )


def scale() -> None:
    lines = []
    for rows, entities in [
        (200_000, 2_000),
        (2_000_000, 2_000),
        (200_000, 20_000),
        (2_000_000, 20_000),
    ]:
        table = invented(rows, entities)
        measuring = best_time(partial(Histories(table).measures, table, SAME), 5)[0]
        scanning = best_time(partial(outskirts.scan, table, LABEL), 5)[0]
        lines.append([f"{rows:,}", f"{entities:,}", f"{measuring:.3f}", f"{scanning:.2f}"])
    print_table(["rows", "entities", "history (s)", "scan (s)"], lines)


def latency() -> None:
    table = handbook()
    model = outskirts.scan(table[:450_000], LABEL, label_delay=DELAY).model
    scoring, observing = [], []
    for row in table[450_000:470_000].drop(LABEL).to_dicts():
        start = time.perf_counter()
        model.score_one(row)
        scored = time.perf_counter()
        model.observe(row)
        scoring.append(scored - start)
        observing.append(time.perf_counter() - scored)
    times = {"score_one": scoring, "observe": observing, "both": np.add(scoring, observing)}
    print_table(
        ["", "mean (µs)", "median (µs)"],
        [
            [name, f"{1e6 * np.mean(t):.0f}", f"{1e6 * np.median(t):.0f}"]
            for name, t in times.items()
        ],
    )


def memory() -> None:
    model, lines = outskirts.scan(handbook(), LABEL, label_delay=DELAY).model, []
    for each in model.schema_.context.histories:
        state, rows = each.model.state(), each.model.size()[0]
        before = resident_bytes()
        loaded = each.model.from_state(state)
        sizes = resident_bytes() - before, sum(array.nbytes for array in state.values())
        lines.append([each.key, f"{rows:,}", *(round(size / rows) for size in sizes)])
        del loaded
    print_table(["history", "rows", "bytes for each", "saved bytes for each"], lines)


def resident_bytes() -> int:
    outskirts._core.tables.release_free_memory()
    return psutil.Process().memory_info().rss


def main() -> None:
    warnings.simplefilter("ignore")
    for part in chosen_parts(__doc__, polars, scale, latency, memory):
        part()


if __name__ == "__main__":
    main()
