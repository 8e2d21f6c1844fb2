import json
import sys
from datetime import date, datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import children
from outskirts._storage.values import decode_fields, encode_fields
from raw_tables import encode

COLUMNS = {
    "age": [30, 41, None, 52],
    "make": ["Saab", "Audi", "saab ", "None"],
    "paid": [True, False, True, True],
    "opened": [datetime(2024, 1, day, hour) for day, hour in [(5, 9), (6, 18), (9, 9), (11, 12)]],
    "closed": [date(2024, 1, 7), None, date(2024, 1, 20), date(2024, 1, 15)],
}
RECORDS = [dict(zip(COLUMNS, row, strict=True)) for row in zip(*COLUMNS.values(), strict=True)]
ROWS, SCHEMA, *_ = encode(COLUMNS)


def shown(schema, row):
    return {name: schema.display(at, row[at]) for at, name in enumerate(schema.names)}


def test_encoded_values_show_in_the_tables_own_terms():
    assert shown(SCHEMA, ROWS[0]) == {
        "age": "30",
        "make": "Saab",
        "paid": "True",
        "opened": "2024-01-05",
        "opened (day)": "weekday",
        "opened (time)": "09:00",
        "closed": "2024-01-07",
        "closed (day)": "weekend",
        "days from opened to closed": "1.62",
    }
    assert SCHEMA.categorical == [1, 4, 7]


def test_codes_ignore_row_order_and_case_and_none_is_a_category():
    assert ROWS[:, 1].tolist() == [2, 0, 2, 1]
    np.testing.assert_equal(encode(RECORDS[::-1]).rows, ROWS[::-1])


@pytest.mark.parametrize(
    ("library", "maker"), [("pandas", "DataFrame"), ("polars", "DataFrame"), ("pyarrow", "table")]
)
def test_frames_encode_alike(library, maker):
    frame = getattr(pytest.importorskip(library), maker)(COLUMNS)
    np.testing.assert_equal(encode(frame).rows, ROWS)
    np.testing.assert_equal(SCHEMA.encode(frame), ROWS)


def test_a_pandas_frame_with_number_names_zones_and_its_own_blanks():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame(
        {
            0: pd.array([1, None, 3], "Int64"),
            1: pd.Categorical([10, 20, None]),
            2: pd.to_datetime(["1970-01-01 02:00+02:00", None, "1970-01-02 02:00+02:00"]),
        }
    )
    rows, schema, *_ = encode(frame)
    np.testing.assert_equal(rows, [[1, 0, 7200], [np.nan, 1, np.nan], [3, np.nan, 93600]])
    np.testing.assert_equal([schema.encode_one(r)[0] for r in frame.to_dict("records")], rows)


def test_one_row_equals_the_batch():
    np.testing.assert_equal(np.vstack([SCHEMA.encode_one(row) for row in RECORDS]), ROWS)


def test_columns_match_by_name_and_extras_are_ignored():
    row = {"extra": object()} | {name.upper(): cell for name, cell in reversed(RECORDS[0].items())}
    np.testing.assert_equal(SCHEMA.encode_one(row), ROWS[:1])
    np.testing.assert_equal(SCHEMA.encode([row]), ROWS[:1])


def test_a_missing_column_is_named():
    row = {name: cell for name, cell in RECORDS[0].items() if name != "make"}
    for attempt in (lambda: SCHEMA.encode_one(row), lambda: SCHEMA.encode([row])):
        with pytest.raises(ValueError, match='no column "make"'):
            attempt()


def test_unseen_blank_and_respelled_categories():
    rows = SCHEMA.encode([RECORDS[0] | {"make": make, "paid": "Y"} for make in ("Kia", "", "AUDI")])
    np.testing.assert_equal(rows[:, 1:3], [[-1, 1], [np.nan, 1], [0, 1]])


def test_a_date_after_the_training_dates_is_ordinary_but_an_absurd_one_is_not():
    def opened(text):
        return shown(SCHEMA, SCHEMA.encode_one(RECORDS[0] | {"opened": text})[0])["opened"]

    assert opened("2025-06-01") == "2024-01-06"
    assert opened("2204-06-01") == "2204-06-01"
    assert opened("1924-06-01") == "1924-06-01"


STATE = json.dumps(encode_fields({"schema": SCHEMA}, []), allow_nan=False)


def test_state_survives_json():
    restored = decode_fields(json.loads(STATE), [])["schema"]
    np.testing.assert_equal(restored.encode(RECORDS), ROWS)


JUNK = st.sampled_from([None, 1, 1e400, 10**400, "x", "age", "Value", "Gap", [], [1], ["x"], {}])


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.data())
@pytest.mark.filterwarnings("ignore:Column")
def test_a_damaged_state_is_refused_or_still_encodes(data):
    node = state = json.loads(STATE)
    while True:
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (node[key] and isinstance(node[key], dict | list) and data.draw(st.integers(0, 5))):
            break
        node = node[key]
    node[key] = data.draw(JUNK)
    try:
        schema = decode_fields(state, [])["schema"]
    except ValueError, TypeError, LookupError, AttributeError:
        return  # which `load` reports as damage
    if isinstance(schema, type(SCHEMA)):
        assert schema.encode(RECORDS).shape == (4, len(schema.names))


def test_dicts_arrays_and_frames_of_numbers_need_no_arrow():
    code = """if True:
        import sys

        sys.modules["pyarrow"] = sys.modules["chardet"] = None
        import numpy as np, outskirts, pandas as pd, polars as pl

        X = np.random.default_rng(0).normal(size=(200, 2))
        frame = pd.DataFrame(X, columns=["a", "b"])
        model = outskirts.Detector().fit(frame)
        columns = {"b": X[:, 1], "a": X[:, 0], "unused": ["x"] * 200}
        records = frame.to_dict("records")
        for rows in (X, columns, pd.DataFrame(columns), pl.DataFrame(columns), records):
            assert (model.outlier_score(rows) == model.outlier_score(frame)).all()
    """
    result = children.run([sys.executable, "-c", code], text=True)
    assert result.returncode == 0, result.stderr
