import numpy as np
import pytest

from outskirts.io.frames import as_table
from outskirts.tables.advice import leak_notes, placeholder_notes
from outskirts.tables.inference import Overrides, infer_schema
from outskirts.tables.roles import MAX_CATEGORIES
from raw_tables import encode

N = 200
RANDOM = np.random.default_rng(0)
AMOUNT = RANDOM.normal(size=N)
WHOLE = RANDOM.choice(90_000, N, replace=False) + 10_000


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("income", WHOLE, "number"),
        ("income", np.sort(AMOUNT), "number"),
        ("year", 1990 + WHOLE % 30, "number"),
        ("paid", WHOLE % 2, "number"),
        ("policy_number", WHOLE, "identifier"),
        ("customerID", WHOLE, "identifier"),
        ("store_id", WHOLE % 7, "category"),
        ("area", [f"{n % 9:05}" for n in WHOLE], "category"),
        ("x", np.arange(N), "identifier"),
        ("x", np.r_[np.arange(N - 3), 5, 6, 7], "identifier"),
        ("x", np.r_[np.arange(N - 1), 999_999], "identifier"),
        ("x", WHOLE + 4_000_000_000_000_000, "identifier"),
        ("salary", np.sort(WHOLE), "number"),
        ("bytes_sent", WHOLE + 100_000_000, "number"),
        ("Invoice No", WHOLE % 40 + 7000, "category"),
        ("Invoice #", np.r_[WHOLE[3:], WHOLE[3:6]], "identifier"),
        ("VendorNum", WHOLE % 30 + 100, "category"),
        ("GL Account", WHOLE % 9 * 1000, "category"),
        ("customerid", WHOLE % 30, "category"),
        ("Number of items", WHOLE % 9, "number"),
        ("items_num", WHOLE % 9, "number"),
        ("lines of code", WHOLE, "number"),
        ("price_index", WHOLE % 50 + 80, "number"),
        ("x", ["<=50K", ">50K"] * 100, "category"),
        ("x", [f"marker-{n % 9 + 1}-{n % 17 + 10}" for n in range(N)], "identifier"),
        ("x", [f"{n % 24}:15:09,{n:03}" for n in range(N)], "time"),
        ("x", [f"{n}:15:00" for n in range(N)], "number"),
        ("x", [f"P-{n}" for n in WHOLE], "identifier"),
        ("x", [f"hit a pole at number {n}" for n in WHOLE], "text"),
        ("x", ["1", "2", "3", "4", "5more"] * 40, "category"),
        ("x", ["None", "Police", "Fire", "Police"] * 50, "category"),
        ("x", [f"2024-01-{n % 28 + 1:02}" for n in WHOLE], "date"),
        ("x", [f"{n % 24}:15" for n in WHOLE], "time"),
        ("x", ["EUR"] * N, "constant"),
        ("x", [3.5] * N, "constant"),
        ("x", [None] * N, "constant"),
        ("x", ["x", ""] * 100, "category"),
    ],
)
@pytest.mark.filterwarnings("ignore:Column")
def test_a_role_depends_on_its_column_alone(name, cells, role):
    for others in ({"amount": AMOUNT}, {"amount": AMOUNT, "word": ["a", "b"] * 100}):
        assert encode(others | {name: cells}).encoder.roles[name] == role
        assert encode({name: cells} | others).encoder.roles[name] == role
    as_text = ["" if cell is None else str(cell) for cell in cells]
    assert encode(others | {name: as_text}).encoder.roles[name] == role


@pytest.mark.parametrize(
    ("name", "cells", "words"),
    [
        ("x", np.sort(WHOLE), "moves on with time"),
        ("paid", 45_352 + np.arange(N) / 7, "as day numbers do, use `time=`"),
        ("x", WHOLE + 100_000_000, "taken as a quantity. If it is an identifier"),
        ("x", np.arange(N), "left out as an identifier. If it is a quantity"),
        ("door_number", WHOLE % 5, "taken as a code. If it is a count"),
    ],
)
def test_a_role_that_the_cells_cannot_settle_gets_a_note(name, cells, words):
    notes = []
    infer_schema(as_table({name: cells, "income": WHOLE, "row": np.arange(N)}), Overrides(), notes)
    assert [words in note for note in notes] == [True]


def test_overrides_beat_inference():
    table = as_table({"a": np.arange(N), "b": WHOLE % 5, "c": AMOUNT, "d": WHOLE})
    overrides = Overrides(numeric=["a"], categorical=["b"], ignore=["c"], id="d", missing=["0"])
    schema = infer_schema(table, overrides, []).schema
    assert list(schema.roles.values()) == ["number", "category", "ignored", "identifier"]
    np.testing.assert_equal(schema.encode([{"a": "0.0", "b": 0}]), [[np.nan, np.nan]])


def test_two_roles_for_a_column_are_refused():
    with pytest.raises(ValueError, match='"a" was given two roles'):
        infer_schema(as_table({"a": AMOUNT}), Overrides(id="a", ignore=["a"]), [])


def test_a_table_with_nothing_to_learn_from_lists_its_roles():
    with pytest.raises(ValueError, match='"a": constant'):
        encode({"a": ["x"] * 5})


def test_rare_categories_are_pooled():
    common = [f"m{n}" for n in range(MAX_CATEGORIES)]
    rows, schema, *_ = encode({"shop": common * 3 + ["rare", "rarer"]})
    assert rows[-2:, 0].tolist() == [MAX_CATEGORIES] * 2
    assert schema.display(0, MAX_CATEGORIES) == "a rare value"


def test_columns_that_give_the_label_away_are_named():
    flagged = np.arange(N) % 5 == 0
    columns = {
        "honest": AMOUNT + flagged,
        "payout": np.where(flagged, np.nan, AMOUNT),
        "status": np.where(flagged, "denied", RANDOM.choice(["paid", "open"], N)),
        "risk": AMOUNT + 20 * flagged,
    }
    (note,) = leak_notes(*encode(columns)[:2], np.where(flagged, -1.0, 1.0), (1, None))
    assert '"payout", "status", "risk"' in note
    assert "honest" not in note


def test_a_placeholder_is_pointed_out():
    table = encode({"ppm": np.where(WHOLE % 10, AMOUNT + 5, -999), "plain": AMOUNT})
    (note,) = placeholder_notes(*table[:2], (1, None))
    assert "missing=-999" in note
    assert "plain" not in note
