"""A small fitted model of each estimator, and the files of them that every release must open.

    PYTHONPATH=tests python -m storage.samples

writes the files that tests/storage/stored lacks. It replaces none: a stored file is a promise.
"""

import json
import warnings
from functools import cache
from pathlib import Path

import numpy as np

import outskirts
from claims import claims
from estimators import CLASSES, labelled_rows, output_of

STORED = Path(__file__).with_name("stored")
KINDS = {kind.__name__: kind for kind in CLASSES}
NAMES = [*KINDS, "table", "context"]


@cache
def sample(name):
    """A model, and rows for it to score."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        if name == "table":
            return _table_sample()
        if name == "context":
            return _context_sample()
        X, y = labelled_rows(120, 3)
        model = KINDS[name](X - 2, X + 2) if name == "BRTree" else KINDS[name]().fit(X, y)
        return model, labelled_rows(20, 3, seed=1)[0]


def _table_sample():
    rows = json.loads(json.dumps([row for row, _ in claims(130)], default=str))
    for number, row in enumerate(rows):
        row |= {"call": f"{8 + number % 9}:{number % 60:02}", "amount": "$" + row["amount"]}
    columns = {name: [row[name] for row in rows[:120]] for name in rows[0]}
    model = outskirts.Detector().fit(columns)
    return model, [*rows[120:], rows[0] | {"make": "Lada", "age": None}]


def _context_sample():
    """It has a series, a history, peers and text."""
    random, rows = np.random.default_rng(0), []
    for number in range(170):
        card, size = int(random.integers(25)), int(random.integers(3))
        rows.append(
            {
                "at": str(np.datetime64("2024-01-01T00:00") + np.timedelta64(360 * number, "m")),
                "card": f"card-{card}",
                "size": "SML"[size],
                "amount": round(random.lognormal(3 * size, 0.2), 2),
                "heat": round(np.sin(number / 4) + random.normal(0, 0.1), 3),
                "note": f"{random.choice(['paid', 'sent'])} {random.bytes(2).hex()} at the desk",
                "fraud": card < 3,
            }
        )
        rows[-1]["note"] += " again" * (card < 3)
    return outskirts.scan(rows[:160], "fraud", label_delay="1d").model, rows[160:]


def answers(model, rows):
    """What the model says about the rows, as plain data."""
    found = {"output": np.asarray(output_of(model, rows)).tolist()}
    if hasattr(model, "p_value"):
        found |= {"p_values": model.p_value(rows).tolist(), "threshold": model.threshold_}
    return found


def store(name, folder):
    model, rows = sample(name)
    model.save(folder / f"{name}.osk")
    plain = rows if isinstance(rows, list) else rows.tolist()
    expected = {"rows": plain, "answers": answers(model, rows)}
    (folder / f"{name}.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    STORED.mkdir(exist_ok=True)
    for name in NAMES:
        if not (STORED / f"{name}.osk").exists():
            store(name, STORED)
            print(f"Wrote {name}.osk")
