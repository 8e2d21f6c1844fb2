import csv
import gzip
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from outskirts.io.arrow import text_array
from outskirts.io.writers import write_batches

BATCH = {
    "n": np.array([0.1, np.nan]),
    "flag": np.array([True, False]),
    "text": text_array(["a,b", ""]),
}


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
    write_batches(tmp_path / "t.csv", [{text: text_array([text])}])
    with open(tmp_path / "t.csv", newline="") as file:
        assert list(csv.reader(file)) == [[written], [written]]


@given(
    st.lists(
        st.tuples(st.floats(allow_nan=False, allow_infinity=False), st.text(max_size=5)), min_size=1
    )
)
def test_numbers_and_json_text_read_back_exactly(tmp_path_factory, rows):
    numbers, texts = zip(*rows, strict=True)
    folder = tmp_path_factory.getbasetemp()
    for name in ("back.jsonl", "back.csv"):
        write_batches(folder / name, [{"n": np.array(numbers), "t": text_array(texts)}])
    records = list(map(json.loads, (folder / "back.jsonl").read_text().splitlines()))
    assert [(repr(r["n"]), r["t"] or "") for r in records] == [(repr(n), t) for n, t in rows]
    with open(folder / "back.csv", newline="", encoding="utf-8") as file:
        assert tuple(float(row["n"]) for row in csv.DictReader(file)) == numbers
