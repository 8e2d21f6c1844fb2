"""The same value is the same value, whatever holds it."""

import json
import sqlite3
from contextlib import closing
from datetime import timedelta
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import outskirts
from raw_tables import encode

pytestmark = pytest.mark.filterwarnings("ignore:false_alarm_rate")
RANDOM, N = np.random.default_rng(0), 240
FRAME = pd.DataFrame(
    {
        "row_id": np.arange(N),
        "amount": RANDOM.lognormal(3, 1, N).round(3),
        "store_id": RANDOM.choice([101, 102, 103], N),
        "make": RANDOM.choice(["Saab", "Kia"], N),
        "paid": RANDOM.random(N) < 0.5,
        "wait": pd.to_timedelta(RANDOM.integers(1, 300_000, N), unit="s"),
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(RANDOM.integers(0, 9999, N), "min"),
    }
)


def written(write):
    def make(folder):
        write(folder / "table.xlsx")
        return folder / "table.xlsx"

    return make


def to_workbook(path):
    book = openpyxl.Workbook()
    for row in [list(FRAME), *pa.table(FRAME).to_pylist()]:
        book.active.append(list(row.values()) if isinstance(row, dict) else row)
    book.save(path)


def to_database(path):
    with closing(sqlite3.connect(path)) as connection:
        FRAME.astype({"wait": str, "paid": str}).to_sql("t", connection, index=False)


CONTAINERS = {
    "polars": lambda _: pl.from_pandas(FRAME),
    "lazy": lambda _: pl.from_pandas(FRAME).lazy(),
    "arrow": lambda _: pa.table(FRAME),
    "batch": lambda _: pa.table(FRAME).to_batches()[0],
    "nullable": lambda _: FRAME.convert_dtypes(),
    "arrow-backed": lambda _: FRAME.convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda _: FRAME.astype(object),
    "text": lambda _: FRAME.astype(str),
    "arrays": lambda _: {name: FRAME[name].to_numpy() for name in FRAME},
    "records": lambda _: FRAME.to_dict("records"),
    "csv": written(lambda path: FRAME.to_csv(path, index=False)),
    "json": written(lambda path: FRAME.to_json(path, orient="records", date_format="iso")),
    "parquet": written(FRAME.to_parquet),
    "workbook": written(to_workbook),
    "sqlite": written(to_database),
}


@pytest.fixture(scope="module")
def found():
    return outskirts.scan(FRAME)


@pytest.mark.parametrize("name", CONTAINERS)
def test_every_container_gives_the_same_roles_and_scores(found, name, tmp_path):
    data = CONTAINERS[name](tmp_path)
    other = outskirts.scan(data)
    assert other.roles == found.roles
    np.testing.assert_array_equal(other.scores, found.scores)
    expected = found.model.outlier_score(FRAME)
    np.testing.assert_array_equal(other.model.outlier_score(FRAME), expected)
    if not hasattr(data, "parent"):
        np.testing.assert_array_equal(found.model.outlier_score(data), expected)
        np.testing.assert_array_equal(outskirts.Detector().fit(data).outlier_scores_, found.scores)


def test_one_row_scores_alike_in_every_form(found):
    backwards, expected = FRAME.iloc[:, ::-1], found.model.outlier_score(FRAME)[5]
    for row in [
        backwards.iloc[5],
        backwards.iloc[5].to_dict(),
        list(backwards.itertuples())[5],
        backwards.to_records()[5],
        list(FRAME.iloc[5]),
        list(FRAME.iloc[5])[1:],
    ]:
        assert found.model.score_one(row).score == expected


def test_an_array_holds_a_tables_cells_and_never_their_codes():
    frame = FRAME[["amount", "store_id"]]
    model = outskirts.KNN().fit(frame)
    np.testing.assert_array_equal(model.outlier_score(frame.to_numpy()), model.outlier_score(frame))
    with pytest.raises(ValueError, match="expecting 2 features"):
        model.outlier_score(np.ones((3, 3)))


@pytest.mark.parametrize(
    "names", [[10, 20], [1, 0], pd.MultiIndex.from_tuples([("a", "x"), ("b", "y")])]
)
def test_names_that_are_not_text_are_matched_too(names):
    frame = pd.DataFrame(RANDOM.normal([0, 50], size=(N, 2))).set_axis(names, axis=1)
    model = outskirts.Gaussian().fit(frame)
    np.testing.assert_array_equal(
        model.outlier_score(frame.iloc[:, ::-1]), model.outlier_score(frame)
    )
    with pytest.raises(ValueError, match="no column"):
        model.outlier_score(frame.set_axis(["p", "q"], axis=1))


def test_a_frame_of_plain_numbers_fits_as_its_array_does():
    frame = FRAME[["amount", "paid"]].assign(level=3.0, other=RANDOM.normal(size=N))
    for kind in (outskirts.Gaussian, outskirts.SVDD, outskirts.Detector):
        expected = kind().fit(frame.to_numpy(float)).outlier_scores_
        np.testing.assert_array_equal(kind().fit(frame).outlier_scores_, expected)


def test_a_constant_quantity_is_watched_but_new_rows_may_lack_it():
    model = outskirts.scan(FRAME[["amount", "make"]].assign(errors=0, year=2024)).model
    row = {"amount": 20, "make": "Kia"}
    assert model.score_one(row) == model.score_one(row | {"errors": 0, "year": 2031})
    assert model.score_one(row | {"errors": 10**6}).outlier


def test_durations_count_to_the_nanosecond():
    spans = pd.to_timedelta([1, 1_500, 86_400 * 10**9 + 7, -5], unit="ns")
    iso = [span.isoformat() for span in spans[:3]] + ["-PT0.000000005S"]
    for cells in (
        spans,
        spans.to_numpy(),
        list(spans),
        list(spans.to_numpy()),
        spans.astype(str),
        iso,
    ):
        assert encode({"x": cells}).rows[:, 0].tolist() == [1e-9, 1.5e-6, 86400.000000007, -5e-9]


def test_a_duration_takes_its_columns_unit():
    schema = encode({"x": ["1.5 h", "2 h", "90 min", "3 h"]}).encoder
    assert schema.encode({"x": [timedelta(minutes=30), "45 min", "1:15:00"]}).ravel().tolist() == [
        0.5,
        0.75,
        1.25,
    ]


@pytest.mark.parametrize("trained", ["percent", "fraction"])
def test_a_percentage_is_a_fraction(trained):
    points = RANDOM.integers(30, 60, N)
    forms = {"percent": [f"{p}%" for p in points], "fraction": points / 100}
    schema = encode({"margin": forms[trained]}).encoder
    for cells in forms.values():
        np.testing.assert_array_equal(schema.encode({"margin": cells})[:, 0], points / 100)
    assert schema.encode_one({"margin": "58%"}) == schema.encode_one({"margin": 0.58}) == 0.58


def test_whole_points_and_percentages_are_told_apart_by_their_size():
    points = RANDOM.integers(30, 60, N)
    percents = [f"{p}%" for p in points]
    rows, schema, *_ = encode({"margin": [*percents, "61"]})
    assert (rows[-1, 0], schema.display(0, 0.61)) == (0.61, "61%")
    np.testing.assert_array_equal(
        encode({"x": percents}).encoder.encode({"x": points})[:, 0], points / 100
    )
    np.testing.assert_array_equal(
        encode({"x": points}).encoder.encode({"x": percents})[:, 0], points
    )


def test_a_categorical_dtype_holds_categories_in_every_library():
    codes = RANDOM.choice([10, 20, 30], N)
    frame = pd.DataFrame({"k": pd.Categorical(codes)})
    for data in (
        frame,
        pa.table(frame),
        pl.DataFrame({"k": codes.astype(str)}).cast(pl.Categorical),
    ):
        assert encode(data).encoder.roles == {"k": "category"}


def test_nested_records_are_flattened_everywhere(tmp_path):
    records = [
        {"a": float(n % 9), "car": {"price": n * 1.5, "door": {"n": n % 4}}} for n in range(N)
    ]
    (tmp_path / "t.jsonl").write_text("\n".join(map(json.dumps, records)))
    found = outskirts.scan(tmp_path / "t.jsonl")
    assert list(found.roles) == ["a", "car.price", "car.door.n"]
    for data in (
        records,
        pd.DataFrame(records),
        pl.DataFrame(records),
        pa.Table.from_pylist(records),
    ):
        np.testing.assert_array_equal(outskirts.scan(data).scores, found.scores)
    assert found.model.score_one(records[3]).score == found.model.outlier_score(records)[3]


@pytest.mark.parametrize(("name", "role"), [("day", "date"), ("row_id", "identifier")])
def test_a_named_index_names_the_rows_and_no_score_needs_it(tmp_path, name, role):
    frame = FRAME[[name, "amount", "make"]].set_index(name)
    frame.to_parquet(tmp_path / "t.parquet")
    from_file, from_frame = outskirts.scan(tmp_path / "t.parquet"), outskirts.scan(frame)
    assert (
        from_file.roles == from_frame.roles == {name: role, "amount": "number", "make": "category"}
    )
    assert from_file.outliers(3) == from_frame.outliers(3)
    (top,) = from_frame.outliers(1)
    assert top.id == str(frame.index[top.row - 1])
    assert from_file.model.score_one(frame.iloc[0]).score == from_file.model.outlier_score(frame)[0]


def test_long_whole_numbers_and_decimals_lose_no_digit():
    keys = [2**62 + n for n in range(N - 1)] + [None]
    for column in (
        pd.array(keys, "Int64"),
        pl.Series(keys),
        pl.Series(keys, dtype=pl.Int128),
        pa.array(keys),
    ):
        found = outskirts.scan({"key": column, "amount": FRAME["amount"]})
        assert {row.id for row in found.outliers(N)} == {str(key or "") for key in keys}
    prices = [Decimal("0.10"), Decimal("1.125"), None]
    for column in (prices, pa.array(prices), pl.Series(prices)):
        np.testing.assert_equal(encode({"x": column}).rows[:, 0], [0.1, 1.125, np.nan])
