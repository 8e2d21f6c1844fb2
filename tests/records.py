"""Tables with entities and times, for tests."""

import runpy
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

_payments = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "make_payments.py"))


@cache
def _made(count, seed):
    return _payments["payments"](count, seed)


def payments(count=6000, seed=0):
    """The example table, and each row's kind of fraud."""
    columns, kinds = _made(count, seed)
    return pd.DataFrame(columns), kinds


def readings(machines=3, days=20, minutes=30, rhythm=0.0, weekend=0.0, walk=0.0, seed=0):
    """Each machine has its own level and noise. `a` has the rhythms, and `c` wanders."""
    random, count, parts = np.random.default_rng(seed), days * 1440 // minutes, []
    day = np.arange(count) * minutes / 1440
    for machine in range(machines):
        a, b, c = random.normal(size=(3, count))
        a += rhythm * np.sin(2 * np.pi * day) - weekend * (day % 7 >= 5)
        c += walk * np.cumsum(random.normal(size=count))
        values = np.c_[a, b, c] * (1 + machine) + np.array([20, 50, 5]) * (1 + machine)
        part = pd.DataFrame(values, columns=["a", "b", "c"])
        part.insert(0, "at", pd.date_range("2024-01-01", periods=count, freq=f"{minutes}min"))
        parts.append(part.assign(pump=f"pump-{machine}") if machines > 1 else part)
    return pd.concat(parts).sort_values("at", kind="stable", ignore_index=True)


def one_by_one(model, table):
    """Scores each row, and then observes it."""
    scores = []
    for row in table.to_dict("records"):
        scores.append(model.score_one(row).score)
        model.observe(row)
    return scores
