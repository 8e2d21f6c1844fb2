"""Numbers and dates in the ways that people write them."""

from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outskirts.io.arrow import text_array
from outskirts.io.cells import from_objects
from outskirts.tables.columns import DateColumn, NumberColumn, TimeColumn
from raw_tables import encode


def first_column(cells, **others):
    return encode({"x": cells, **others}).rows[:, 0].tolist()


@pytest.mark.parametrize(
    "cells",
    [
        ["1234.5", "-17.25", "250000"],
        ["1,234.5", "-17.25", "250,000"],
        ["1234,5", "-17,25", "250000"],
        ["1.234,5", "-17,25", "250.000"],
        ["1\u202f234,5", "\u221217,25", "250\xa0000"],
        ["1'234.5", "17.25-", "250'000"],
        ["$1,234.50", "($17.25)", "$250,000"],
        ["1.234,50 €", "-17,25 €", "250.000 €"],
        ["1234.5 kg", "-17.25kg", "2.5e5 kg"],
        ["1,234.5", "-17.25", "2,50,000"],
    ],
)
def test_spellings_of_the_same_numbers(cells):
    assert first_column(cells) == [1234.5, -17.25, 250000]


def test_other_columns_settle_a_doubtful_mark():
    assert first_column(["1.250", "3.500"], other=["0,5", "1,5"]) == [1250, 3500]
    assert first_column(["1.250", "3.500"], other=["0.5", "1.5"]) == [1.25, 3.5]
    with pytest.warns(UserWarning, match='"1,250" was taken as a thousands separator'):
        assert first_column(["1,250", "900"]) == [1250, 900]


def test_a_word_for_a_blank_keeps_a_column_numeric():
    np.testing.assert_equal(first_column(["1.5", "n/a", "?", "NA", "2"]), [1.5, *[np.nan] * 3, 2])


@pytest.mark.parametrize("stray", ["about 3", "500 ml", "#DIV/0!", "1_0"])
def test_an_unreadable_cell_is_blank_and_is_reported(stray):
    with pytest.warns(UserWarning, match="took 1 cell as blank"):
        values = first_column(["1.5 kg", stray, "2 kg", "4 kg"])
    np.testing.assert_equal(values, [1.5, np.nan, 2, 4])


@pytest.mark.parametrize(
    ("unit", "other", "value"),
    [("kg", "500 g", 0.5), ("kg", "2 LB", 0.90718474), ("m", "3km", 3000), ("l", "250 ml", 0.25)],
)
def test_another_unit_of_the_same_quantity_is_converted(unit, other, value):
    assert first_column([f"1.5 {unit}", other, f"2 {unit}", f"4 {unit}"])[1] == value


@pytest.mark.parametrize(
    ("cell", "sign"), [("inf", 1), ("-Infinity", -1), ("+INF", 1), ("∞", 1), (-np.inf, -1)]
)
def test_an_infinite_cell_is_the_largest_number(cell, sign):
    assert first_column([1.5, cell, 2.5, 4.5])[1] == sign * 1e150


def test_a_column_that_is_often_infinite_means_a_blank_by_it():
    with pytest.warns(UserWarning, match="took 10 cells as blank"):
        values = first_column([np.inf] * 10 + list(np.arange(90) + 0.5))
    assert np.isnan(values[:10]).all()


@pytest.mark.parametrize(
    "pattern",
    [
        "%Y-%m-%d",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d.%m.%y",
        "%Y/%m/%d",
        "%d %b %Y",
        "%B %d, %Y",
        "%d-%b-%y",
    ],
)
def test_spellings_of_the_same_dates(pattern):
    days = [datetime(2024, 1, 31, tzinfo=UTC), datetime(2024, 2, 3, tzinfo=UTC)]
    assert first_column([day.strftime(pattern) for day in days]) == [d.timestamp() for d in days]


@pytest.mark.parametrize(
    "cells", [[45322, 45325], ["20240131", "20240203"], [1706659200, 1706918400000]]
)
def test_numbers_are_dates_where_the_name_says_so(cells):
    assert encode({"due_date": cells}).rows[:, 0].tolist() == [1706659200, 1706918400]
    assert encode({"paid_to_date": cells}).encoder.roles == {"paid_to_date": "number"}


def test_dates_with_no_clue_to_their_order_are_refused():
    with pytest.raises(ValueError, match=r"01/02/2024.*dates=.dmy"):
        first_column(["01/02/2024", "03/04/2024"])


def test_a_time_zone_names_the_same_instant():
    read = DateColumn("x", [], "dmy").one
    texts = ["2024-03-01T12:00:00Z", "2024-03-01 17:30+05:30", "1/3/2024 7:00 am -0500"]
    assert {read(text) for text in texts} == {datetime(2024, 3, 1, 12, tzinfo=UTC).timestamp()}


def test_times_of_day():
    read = TimeColumn("x", []).one
    assert [read(text) for text in ["18:30", "6:30 PM", "18.30.00", "12:00 am"]] == [66600] * 3 + [
        0
    ]


NUMBER_LIKE = st.text("0123456789.,-+e_ ()$naif\0\uff11", max_size=7)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(
    st.lists(NUMBER_LIKE | st.none() | st.floats() | st.integers() | st.booleans(), max_size=3),
    st.sampled_from(".,"),
)
def test_a_column_reads_as_its_cells_do_one_by_one(cells, decimal):
    column = NumberColumn("x", ["-1", "-"], decimal, "")
    np.testing.assert_equal(column.many(from_objects(cells)), list(map(column.one, cells)))
    texts = [cell for cell in cells if isinstance(cell, str)]
    np.testing.assert_equal(column.many(text_array(texts)), list(map(column.one, texts)))


@given(st.floats(-1e150, 1e150), st.sampled_from(["{!r}", "{:.3f}", "{:,.2f}", "{:.20e}"]))
def test_a_number_is_rounded_as_python_rounds_it(value, pattern):
    if len(text := pattern.format(value)) < 100:
        assert NumberColumn("x", []).one(text) == float(text.replace(",", ""))


@given(st.datetimes(timezones=st.just(UTC)), st.sampled_from(["T", " "]))
def test_an_iso_date_is_the_moment_that_python_takes_it_for(moment, between):
    read = DateColumn("x", []).one
    assert read(moment.isoformat(between)) == pytest.approx(moment.timestamp(), rel=1e-15)
    year, week, day = moment.isocalendar()
    assert read(f"{year:04}-W{week:02}-{day}") == read(moment.date())


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("0123456789-/.: janpmtz+,", max_size=22))
def test_any_text_reads_as_a_date_or_is_marked_unreadable(text):
    value = DateColumn("x", [], "mdy").one(text)
    assert not np.isfinite(value) or -6.3e10 < value < 2.6e11


THOUSANDS = ["95,000", *(f"{n:,}" for n in range(700, 4000, 11))]


@pytest.mark.parametrize("strays", [["1,25"], ["1,25", "2,5", "0,75"]])
def test_stray_cells_do_not_decide_the_decimal_mark(strays):
    with pytest.warns(UserWarning, match="thousands separator"):
        assert first_column(THOUSANDS + strays)[0] == 95_000
        assert first_column(THOUSANDS, other=["2,3"] + ["1"] * (len(THOUSANDS) - 1))[0] == 95_000


def test_a_new_table_overrules_a_models_notation_only_by_weight():
    schema = encode({"x": ["1,500.25", "95,000", "3.5"]}).encoder
    with pytest.warns(UserWarning, match="thousands separator"):
        assert schema.encode({"x": ["95,000", "1,25"]})[0, 0] == 95_000
    with pytest.warns(UserWarning, match="the decimal mark"):
        assert schema.encode({"x": ["95,000", "1,25", "2,5", "0,75"]})[0, 0] == 95


@pytest.mark.parametrize("cheque", ["13085", "45300", "20240105", "1704412800"])
def test_one_number_among_dates_is_no_date(cheque):
    days = [f"2024-01-{n % 28 + 1:02}" for n in range(200)]
    with pytest.warns(UserWarning, match=f"took 1 cell as blank.*{cheque}"):
        assert np.isnan(first_column([*days, cheque])[-1])


def test_many_day_numbers_among_dates_are_dates():
    assert set(first_column(["2024-01-31", "45322", "45323", "2024-02-01"] * 9)) == {
        1706659200,
        1706745600,
    }


def test_a_censored_cell_is_its_bound():
    assert first_column(["<2", "<= 5", "\u22650.5", ">1,000.5", "3", "7"]) == [
        2,
        5,
        0.5,
        1000.5,
        3,
        7,
    ]


@pytest.mark.parametrize("column", [DateColumn, NumberColumn, TimeColumn])
@pytest.mark.parametrize("text", ["2024-01-31T18:30:09.5+01:00", "-$1,234.5e3", "P1DT2H3.5S"])
def test_a_cell_that_is_cut_short_is_not_read_on_into_the_next(column, text):
    read = column("x", []).many
    for end in range(len(text)):
        beside = [read(text_array([text[:end], after]))[0] for after in (text[end:], "x")]
        np.testing.assert_array_equal(*beside)
