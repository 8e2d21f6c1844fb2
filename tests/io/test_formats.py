"""Formats other than separated text. Each is known by its content."""

import json
import sqlite3
import tracemalloc
import zipfile
from contextlib import closing
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.io

import outskirts
from raw_tables import as_texts, encode

COLUMNS = {"make": ["Saab", "Kia", "De Soto"] * 10, "age": [str(20 + n % 7) for n in range(30)]}
ROWS = [[make, int(age)] for make, age in zip(*COLUMNS.values(), strict=True)]
RECORDS = [dict(zip(COLUMNS, row, strict=True)) for row in ROWS]
CSV = pd.DataFrame(COLUMNS).to_csv(index=False)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in (sheets or {"cars": [list(COLUMNS), *ROWS]}).items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def database(path, **tables):
    with closing(sqlite3.connect(path)) as connection:
        for name, columns in tables.items():
            pd.DataFrame(columns).to_sql(name, connection, index=False)


def arff(path):
    head = "% cars\n@RELATION r\n@attribute 'make' {Saab,Kia,'De Soto'}\n@attribute age numeric\n"
    path.write_text(head + "@data\n% all\n" + "".join(f"'{a}', {b}\n" for a, b in ROWS))


WRITERS = {
    "text": lambda path: path.write_text(CSV),
    "array": lambda path: path.write_text(json.dumps(RECORDS, indent=1)),
    "lines": lambda path: path.write_text("\n".join(map(json.dumps, RECORDS))),
    "arff": arff,
    "parquet": lambda path: pq.write_table(pa.Table.from_pylist(RECORDS), path),
    "workbook": lambda path: workbook().save(path),
    "sqlite": lambda path: database(path, **{'my "cars"': RECORDS}),
}


@pytest.mark.parametrize("kind", WRITERS)
def test_a_format_is_known_whatever_its_name_and_inside_an_archive(read, tmp_path, kind):
    WRITERS[kind](tmp_path / "t.xls")
    with zipfile.ZipFile(tmp_path / "packed", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(tmp_path / "t.xls", "d/t")
        for extra in ("d/.DS_Store", "__MACOSX/d/._t", "d\\Thumbs.db", "desktop.ini", "d/"):
            archive.writestr(extra, "x")
    assert as_texts(read(None, "t.xls")) == as_texts(read(None, "packed")) == COLUMNS


@pytest.mark.parametrize(
    ("write", "name"),
    [
        (lambda path: scipy.io.savemat(path, {"X": np.eye(3)}), "MATLAB"),
        (lambda path: pd.DataFrame(COLUMNS).to_feather(path), "Feather"),
        (lambda path: pd.DataFrame(COLUMNS).to_pickle(path), "pickle"),
        (lambda path: pd.DataFrame(COLUMNS).to_stata(path), "Stata"),
        (lambda path: pd.DataFrame(COLUMNS).to_html(path), "HTML"),
    ],
)
def test_another_format_is_refused_by_its_name(read, tmp_path, write, name):
    write(tmp_path / "t.mat")
    with pytest.raises(ValueError, match=name):
        read(None, "t.mat")


@pytest.mark.parametrize("start", ["PAR1", "BZh9", "ORC", "PK", "MATLAB", "%PDF"])
def test_a_name_that_starts_as_a_format_does_is_text(read, start):
    assert read(CSV.replace("make", start)).names == [start, "age"]


@pytest.mark.parametrize(("at", "byte", "cause"), [(8, 1, "password"), (10, 9, "Deflate64")])
def test_an_archive_that_cannot_be_opened_says_why(read, tmp_path, at, byte, cause):
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("t.csv", CSV)
    data = bytearray((tmp_path / "t.zip").read_bytes())
    data[data.index(b"PK\1\2") + at] = byte
    with pytest.raises(ValueError, match=cause):
        read(bytes(data))


def test_a_database_gives_its_largest_table_or_the_one_named_and_is_not_changed(read, tmp_path):
    database(tmp_path / "t.db", small={"x": [1, 2]}, cars=RECORDS)
    before, notes = (tmp_path / "t.db").read_bytes(), []
    assert read(None, "t.db", notes).names == list(COLUMNS)
    assert '"small"' in notes[0]
    assert read(None, "t.db", sheet="SMALL").names == ["x"]
    with pytest.raises(ValueError, match='no table "x; DROP'):
        read(None, "t.db", sheet="x; DROP TABLE cars")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_arff_declares_its_categories_and_a_sparse_file_is_refused(read):
    head = "@relation r\n@attribute a {1,2}\n@attribute b real\n@data\n"
    rows, schema, *_ = encode(read(head + "1,?\n2,3.5\n1,4\n"))
    assert schema.roles == {"a": "category", "b": "number"}
    np.testing.assert_equal(rows[:, 1], [np.nan, 3.5, 4])
    with pytest.raises(ValueError, match="sparse"):
        read(head + "{0 1}\n")


def test_json_lines_read_alike_by_either_parser(read, monkeypatch):
    monkeypatch.setattr("outskirts.io.lines.BLOCK_BYTES", 2000)
    records = [{"id": 2**60 + n, "at": "2024-01-05", "car": {"age": n}} for n in range(900)]
    records[400]["car"]["age"], records[500]["new"], records[600]["id"] = "old", 1.5, None
    records[700]["AT"] = records[700].pop("at")
    found = as_texts(read("\n".join(map(json.dumps, records))))
    assert list(found) == ["id", "at", "car.age", "new"]
    assert found["id"] == [str(record["id"] or "") for record in records]
    assert found["car.age"] == [str(record["car"]["age"]) for record in records]
    assert (set(found["at"]), found["new"][499:502]) == ({"2024-01-05"}, ["", "1.5", ""])


@pytest.mark.parametrize(
    "content",
    [
        json.dumps({"k" * 50_000: dict.fromkeys(range(20_000), 1)}),
        json.dumps({"k" * 50_000: dict.fromkeys(range(9_000), 1)}),
        "a," * 900_000 + "a\n1\n",
    ],
    ids=["many keys", "long keys", "wide header"],
)
def test_a_limit_is_checked_before_the_work_that_it_guards(read, content):
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match="limit"):
            read(content)
        assert tracemalloc.get_traced_memory()[1] < 30e6
    finally:
        tracemalloc.stop()


def test_a_hidden_sheet_is_read_only_by_name(read, tmp_path):
    book = workbook(cars=[list(COLUMNS), *ROWS], cache=[["x", "y"], *[[1, 2]] * 99])
    book["cache"].sheet_state = "veryHidden"
    book.save(tmp_path / "t.xlsx")
    assert read(None, "t.xlsx").names == list(COLUMNS)
    assert read(None, "t.xlsx", sheet="cache").names == ["x", "y"]


def test_a_merged_cell_holds_for_its_rows_and_a_merged_title_is_no_header(read, tmp_path):
    book = workbook(cars=[["Cars"], list(COLUMNS), *sorted(ROWS)])
    for span in ("A1:B1", "A3:A12", "A13:A22", "A23:A32"):
        book["cars"].merge_cells(span)
    book.save(tmp_path / "t.xlsx")
    assert as_texts(read(None, "t.xlsx"))["make"] == sorted(COLUMNS["make"])


def test_an_error_cell_is_reported_as_it_is_in_text(read, tmp_path):
    workbook(cars=[list(COLUMNS), *ROWS, ["Kia", "#DIV/0!"]]).save(tmp_path / "t.xlsx")
    with pytest.warns(UserWarning, match="took 1 cell as blank.*#DIV/0!"):
        encode(read(None, "t.xlsx"))


@pytest.mark.parametrize("place", ["XFD1048576", "XFD9", "A900000", "H40", "E4", "BZ2000"])
def test_a_stray_cell_changes_nothing_and_is_told(read, tmp_path, place):
    book, notes = workbook(), []
    book["cars"][place] = "see me"
    book.save(tmp_path / "t.xlsx")
    assert as_texts(read(None, "t.xlsx", notes)) == COLUMNS
    assert [place in note or "see me" in note for note in notes] == [True]


def test_a_sheet_that_is_mostly_an_empty_range_is_refused(read, tmp_path):
    book = workbook()
    for step in range(1, 150):
        book["cars"].cell(900 * step, 60 * step, 1)
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(ValueError, match="limit for an empty range"):
        read(None, "t.xlsx")


def test_sparks_timestamps_and_times_in_nanoseconds(read, tmp_path):
    days = [datetime(9999, 12, 31), datetime(1440, 1, 1), datetime(2024, 1, 1)]
    clocks = pa.array([1, 2, 3600 * 10**9], pa.time64("ns"))
    table = pa.table({"due": pa.array(days, pa.timestamp("us")), "clock": clocks})
    pq.write_table(table, tmp_path / "t", use_deprecated_int96_timestamps=True, store_schema=False)
    found = read(None, "t")
    assert found.columns["due"].tolist() == days
    assert encode(found).rows[:, -1].tolist() == [1e-9, 2e-9, 3600]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"data": RECORDS}, indent=1),
        json.dumps({"data": RECORDS}),
        json.dumps([list(record.values()) for record in RECORDS]),
        "// exported today\n" + json.dumps(RECORDS, indent=1),
        "\n".join(json.dumps(record, indent=1) for record in RECORDS),
    ],
    ids=["wrapped", "wrapped on one line", "lists", "comment", "records over several lines"],
)
def test_json_of_another_shape_is_refused(tmp_path, text):
    (tmp_path / "t").write_text(text)
    with pytest.raises(ValueError, match="record"):
        outskirts.scan(tmp_path / "t")
