import bz2
import gzip
import json
import lzma
import os
import zipfile
from pathlib import Path

import numpy as np
import pytest

from outskirts.io.table import MAX_COLUMNS
from raw_tables import as_texts, encode, read_table

HEADER = "name,day,amount,kind\n"
BODY = "Zoë,2024-01-15,12.5,car\nBob,2024-02-03,7,home\nAnn,2024-03-20,,car\nJo,2024-11-05,3,car\n"
CLEAN = HEADER + BODY


def assert_is_the_clean_table(table):
    assert table.names == ["name", "day", "amount", "kind"]
    assert as_texts(table)["name"] == ["Zoë", "Bob", "Ann", "Jo"]
    rows, schema, *_ = encode(table)
    np.testing.assert_equal(rows[:, schema.names.index("amount")], [12.5, 7, np.nan, 3])
    assert schema.display(0, rows[1, 0]) == "2024-02-03"


SPELLINGS = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",,", ",NA,").replace(",", "   "),
    "padding": CLEAN.replace(",", " , "),
    "old line ends": CLEAN.replace("\n", "\r"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "title": "Claims, 2024\n\n" + CLEAN,
    "padded title": "Claims,,,\n,,,\n" + CLEAN,
    "export details": "Exported,2024-12-01\nRows,4\n" + CLEAN,
    "group names": "who,,what,\n" + CLEAN,
    "units": HEADER + ",,EUR,\n" + BODY,
    "separator hint": "sep=:\n" + CLEAN.replace(",", ":"),
    "total": CLEAN + "Total,,22.5,\n",
    "empty rows and columns": CLEAN.replace("\n", ",,\n\n,,,,,\n"),
    "header again": CLEAN.replace("Ann", HEADER + "Ann"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_file_as_people_save_it(read, spelling):
    assert_is_the_clean_table(read(SPELLINGS[spelling]))


@pytest.mark.parametrize(("suffix", "module"), [("GZ", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed(read, suffix, module):
    packed = module.compress(CLEAN.encode())
    assert_is_the_clean_table(read(packed, f"table.csv.{suffix}"))
    with pytest.raises(ValueError, match="damaged"):
        read(packed[:-20], f"table.csv.{suffix}")


def test_other_formats(read, tmp_path):
    pd = pytest.importorskip("pandas")
    read(CLEAN)
    frame = pd.read_csv(tmp_path / "table.csv", parse_dates=["day"])
    frame.to_parquet(tmp_path / "table.parquet")
    frame.to_json(tmp_path / "table.jsonl", orient="records", lines=True, date_format="iso")
    with pd.ExcelWriter(tmp_path / "table.xlsx") as book:
        pd.DataFrame({"Read me": ["Claims"]}).to_excel(book, sheet_name="About")
        frame.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
    with zipfile.ZipFile(tmp_path / "table.zip", "w") as archive:
        archive.writestr("inner/table.csv", CLEAN)
    for suffix in ("parquet", "jsonl", "xlsx", "zip"):
        assert_is_the_clean_table(read(None, f"table.{suffix}"))


@pytest.mark.parametrize(
    ("text", "names", "n_rows"),
    [
        (BODY, ["1", "2", "3", "4"], 4),
        ("1,?,3\n4,5,6\n7,8,9\n", ["1", "2", "3"], 3),
        ("a,x\nb,x\na,y\n", ["1", "2"], 3),
        ("colour,size\nred,S\nblue,S\n", ["colour", "size"], 2),
        ("0,1,2\n.5,.1,.2\n.3,.2,.9\n", ["0", "1", "2"], 2),
        ("land,2019,2020,2021\nPeru,5,9,2\nChad,4,1,1\n", ["land", "2019", "2020", "2021"], 2),
        (",a,a\n0,5,6\n1,7,8\n", ["1", "a", "a (2)"], 2),
        ("amount\n1,5\n2,25\n", ["amount"], 2),
        ("a,b\n1,\n,2\n3,4\n", ["a", "b"], 3),
        ("a,b\n", ["a", "b"], 0),
        ("a,b,c\nx,oops,1\ny,2,3\nz,4,5\nw,6,7\n", ["a", "b", "c"], 4),
        ("a,b\nx,oops\ny,2\nz,4\nw,6\n", ["a", "b"], 4),
        ('a,b\n"two\nlines",1\n5" nail,2\n', ["a", "b"], 2),
    ],
)
def test_header_and_row_count(read, text, names, n_rows):
    table = read(text)
    assert (table.names, table.n_rows) == (names, n_rows)


def test_whatever_is_left_out_or_filled_in_is_told(read):
    notes = []
    read("Claims\n" + CLEAN + ",,,\nEd,2024-01-01\nTotal,,22.5,\n", notes=notes)
    assert sorted(notes) == [
        "Added blanks at the end of 1 row, with too few cells (on line 8).",
        "Left out 1 row, with every cell empty (on line 7).",
        'Left out 2 rows of titles, totals or remarks (first on line 1: "Claims").',
    ]


def test_json_keys_may_be_absent_or_nested(read):
    records = [{"a": 1}] * 3 + [{"b": {"c": "x"}, "a": 2}]
    table = read("\n".join(map(json.dumps, records)), "table.jsonl")
    assert as_texts(table)["b.c"] == ["", "", "", "x"]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "t.csv", "empty"),
        (CLEAN + "Al,2024-01-01,1,200,car\n", "t.csv", "Line 6: it has 5 cells"),
        (CLEAN.replace("Bob", '"Bob'), "t.csv", "Line 3: a quote is not closed"),
        ("x," * 6_000_000, "t.csv", "Line 1: it is longer than the limit"),
        ("1," * MAX_COLUMNS + "1", "t.csv", "limit is 10,000"),
        (bytes(range(256)) * 9, "t.csv", "not text"),
        ('{"a": 1}\n{"a": \n', "t.jsonl", "Line 2: it is not a JSON object"),
        (b"PAR1\x15" + CLEAN.encode(), "t.parquet", "damaged"),
        (b"PK\3\4" + CLEAN.encode(), "t.xlsx", "damaged"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_bad_files_are_refused_with_the_cause(read, content, name, message):
    with pytest.raises(ValueError, match=message):
        read(content, name)


@pytest.mark.parametrize(
    ("name", "n_rows", "roles"),
    [
        ("AirQualityUCI.csv", 9357, {"date": 1, "time": 1, "number": 13}),
        ("SDSS_QSO.tab.gz", 77429, {"identifier": 1, "number": 14}),
        ("ai4i2020.csv", 10000, {"identifier": 2, "category": 1, "number": 11}),
        ("bank-additional.csv", 4119, {"category": 11, "number": 10}),
        ("breast-cancer-wisconsin.data", 699, {"identifier": 1, "number": 10}),
        ("lymphography.data", 148, {"number": 19}),
        ("nsl-kdd-test.csv.gz", 22544, {"category": 4, "constant": 1, "number": 38}),
        ("pendigits.tra", 7494, {"number": 17}),
    ],
)
@pytest.mark.filterwarnings("ignore:Column")
def test_public_tables(name, n_rows, roles):
    path = Path(os.environ.get("OUTSKIRTS_DATA", ""), "tables", name)
    if not path.exists():
        pytest.skip("OUTSKIRTS_DATA has no such table")
    rows, schema, *_ = encode(read_table(path))
    found = list(schema.roles.values())
    assert (len(rows), {role: found.count(role) for role in found}) == (n_rows, roles)
