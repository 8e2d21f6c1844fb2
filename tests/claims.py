"""The example table, for tests."""

import csv
import runpy
from pathlib import Path

claims = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "make_claims.py"))["claims"]


def write_csv(path, rows, **dialect):
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


def read_csv(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))
