import csv
import gzip
import json

import numpy as np
import pytest

from outskirts.tables.writers import write_batches

BATCH = {"n": np.array([0.1, np.nan]), "flag": np.array([True, False]), "text": ["a,b", ""]}


def test_each_format_holds_the_same_rows(tmp_path):
    parquet = pytest.importorskip("pyarrow.parquet")
    for name in ("t.csv.gz", "t.jsonl", "t.parquet"):
        write_batches(tmp_path / name, [BATCH, BATCH])
    rows = [{"n": 0.1, "flag": True, "text": "a,b"}, {"n": None, "flag": False, "text": None}] * 2
    text = gzip.decompress((tmp_path / "t.csv.gz").read_bytes()).decode()
    assert text == "n,flag,text\n" + '0.1,1,"a,b"\n,0,\n' * 2
    assert list(map(json.loads, (tmp_path / "t.jsonl").read_text().splitlines())) == rows
    assert parquet.read_table(tmp_path / "t.parquet").to_pylist() == rows


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("=1+1", "'=1+1"),
        ("@SUM(A1)", "'@SUM(A1)"),
        (" +1+1", "' +1+1"),
        ("-2+3", "'-2+3"),
        ("a;=1+1", "a;'=1+1"),
        ("\x1b[31mred", "?[31mred"),
        ("-2.5", "-2.5"),
        ("P-1", "P-1"),
    ],
)
def test_text_stays_text_in_a_spreadsheet(tmp_path, text, written):
    write_batches(tmp_path / "t.csv", [{text: [text]}])
    with open(tmp_path / "t.csv", newline="") as file:
        assert list(csv.reader(file)) == [[written], [written]]
