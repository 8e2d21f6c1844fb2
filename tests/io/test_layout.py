"""Which lines of a file are its header and its rows."""

import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from outskirts.io.cells import as_list
from raw_tables import as_texts, read_table

RANDOM = np.random.default_rng(0)
HEADER = "kind,day,debit,credit"
ROWS = [f"{'ABC'[n % 3]},2024-01-{n % 28 + 1:02},{n}.5,{900 - n}.25" for n in range(300)]
FLOATS = "".join(",".join(map(str, row)) + "\n" for row in RANDOM.normal(size=(60, 4)).round(3))


def text(*lines):
    return "".join(f"{line}\n" for line in lines)


@pytest.fixture(params=[64, 1 << 21], ids=["small blocks", "one block"])
def blocks(request, monkeypatch):
    monkeypatch.setattr("outskirts.io.lines.BLOCK_BYTES", request.param)


@pytest.mark.parametrize("at", [0, 7, 200, 300])
@pytest.mark.parametrize(
    "line",
    [
        "Account: 4001 - Sales,,,",
        "Source: the ledger",
        ",Northern region,,",
        "Assets,,,",
        "Subtotal,,12.5,30",
        "Total for 4001,,12.5,30",
        "# checked up to here",
        ",,,,,,see the ledger",
        HEADER.upper(),
    ],
)
def test_a_line_that_is_not_data_changes_nothing_and_is_told(read, line, at):
    notes = []
    found = read(text(HEADER, *ROWS[:at], line, *ROWS[at:]), notes=notes)
    assert as_texts(found) == as_texts(read(text(HEADER, *ROWS)))
    assert [f"line {at + 2}" in note for note in notes] == [True]


@pytest.mark.parametrize(
    ("line", "first"),
    [("B,,,", "B"), ("Total,2024-01-01,1,2", "Total"), ("#N/A,2024-01-01,1,2", "#N/A")],
)
def test_a_row_that_only_looks_odd_is_kept(read, blocks, line, first):
    table = read(text(HEADER, *ROWS[:150], line, *ROWS[150:]))
    assert (table.n_rows, as_texts(table)["kind"][150]) == (301, first)


def test_a_row_with_nothing_but_its_id_is_kept(read):
    rows = [f"P-{n},{n % 7},{n % 5}" for n in range(200)]
    assert read(text("id,a,b", *rows[:150], "P-999,,", *rows[150:])).n_rows == 201


def test_a_full_row_of_totals_is_left_out_only_at_the_end(read, blocks):
    assert read(text(HEADER, *ROWS, "Total,2024-01-31,9,9", "Page 1 of 1")).n_rows == 300


def test_ids_may_start_as_comments_do(read):
    assert read(text("order,a,b", *(f"#{n},{n % 7},1.5" for n in range(150)))).n_rows == 150


@pytest.mark.parametrize("line", ["x,1,,see me", "x,1,,,,,,see me"])
def test_a_remark_in_no_named_column_is_told_and_stops_nothing(read, line):
    notes, rows = [], [f"y,{n},," for n in range(200)]
    for at in (3, 150):
        table = read(text("a,b,,", *rows[:at], line, *rows[at:]), notes=notes)
        assert (table.names, table.n_rows) == (["a", "b"], 201)
        assert "see me" in notes.pop()


@pytest.mark.parametrize(
    "top",
    [
        "#separator \\x09\n#path\tconn\n#fields\tw\tx\ty\tz\n#types\ttime\tcount\tcount\tcount\n",
        "# w\tx\ty\tz\n",
        "# made by: a, b, c\n" * 150 + "w\tx\ty\tz\n",
    ],
    ids=["zeek", "numpy", "long"],
)
def test_a_block_of_comments_may_hold_the_header(read, top):
    table = read(top + FLOATS.replace(",", "\t") + "#close\t2024-05-01\n")
    assert (table.names, table.n_rows) == (list("wxyz"), 60)


@pytest.mark.parametrize(
    "header", ["400,450,500,550", "0.5,0.6,0.7,0.8", "0,1,2,3", "1/22/20,1/23/20,1/24/20,1/25/20"]
)
def test_a_header_of_numbers_or_dates_is_a_header(read, header):
    body = FLOATS if header[:3] != "0.5" else text(*["7,3,9,4", "8,2,6,5", "9,5,7,2"] * 20)
    table = read(f"{header}\n{body}")
    assert (table.names, table.n_rows) == (header.split(","), 60)


def test_numbers_beside_a_name_are_a_header_in_any_order(read):
    body = [f"s{n},{line}" for n, line in enumerate(FLOATS.splitlines())]
    assert read(text("sample,550,400,500,450", *body)).names[:2] == ["sample", "550"]


def test_a_first_row_that_is_an_outlier_is_no_header(read):
    assert read("900,-400,700,650\n" + FLOATS).n_rows == 61


CELLS = st.text('ab1 ,;"\né', max_size=6).map(lambda cell: f"x{cell}y")


@given(st.lists(st.tuples(CELLS, CELLS, CELLS), max_size=8), st.sampled_from(",;¦ "), st.data())
def test_cells_come_back_as_pythons_csv_module_wrote_them(tmp_path_factory, rows, separator, data):
    rows = [[cell.replace("\n\n", "\n").replace("\n \n", "\n") for cell in row] for row in rows]
    written = io.StringIO()
    quoting = data.draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    csv.writer(written, delimiter=separator, quoting=quoting).writerows([["p", "q", "r"], *rows])
    path = tmp_path_factory.getbasetemp() / "quoted.csv"
    path.write_bytes(written.getvalue().encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("outskirts.io.lines.BLOCK_BYTES", data.draw(st.sampled_from([16, 999])))
        table = read_table(path, separator=separator, header=True, encoding="utf-8")
    assert list(map(list, zip(*map(as_list, table.columns.values()), strict=True))) == rows


@given(st.text('a1 ,;\t"#\n{[=', max_size=40))
def test_any_text_is_read_or_refused_in_our_own_words(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(content)
    try:
        table = read_table(path)
    except ValueError as error:
        assert type(error) is ValueError
    else:
        assert {len(cells) for cells in table.columns.values()} <= {table.n_rows}


def test_an_accent_far_down_decides_the_encoding(read, blocks):
    for encoding in ("cp1252", "utf-8"):
        table = read(text(HEADER, *ROWS, "Zürich,2024-01-01,1,2").encode(encoding))
        assert as_texts(table)["kind"][-1] == "Zürich"
