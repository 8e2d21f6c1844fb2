import numpy as np
import pytest

from outskirts.tables import as_table, encode_frame
from outskirts.tables.advice import leak_notes, placeholder_notes
from outskirts.tables.roles import MAX_CATEGORIES, Overrides, infer_schema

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
def test_role(name, cells, role):
    assert encode_frame({"amount": AMOUNT, name: cells}).schema.roles[name] == role


def test_overrides_beat_inference():
    table = as_table({"a": np.arange(N), "b": WHOLE % 5, "c": AMOUNT, "d": WHOLE})
    overrides = Overrides(numeric=["a"], categorical=["b"], ignore=["c"], id="d", missing=["0"])
    schema = infer_schema(table, overrides, [])
    assert list(schema.roles.values()) == ["number", "category", "ignored", "identifier"]
    np.testing.assert_equal(schema.encode([{"a": "0.0", "b": 0}]), [[np.nan, np.nan]])


def test_two_roles_for_a_column_are_refused():
    with pytest.raises(ValueError, match='"a" was given two roles'):
        infer_schema(as_table({"a": AMOUNT}), Overrides(id="a", ignore=["a"]), [])


def test_a_table_with_nothing_to_learn_from_lists_its_roles():
    with pytest.raises(ValueError, match='"a": constant'):
        encode_frame({"a": ["x"] * 5})


def test_rare_categories_are_pooled():
    common = [f"m{n}" for n in range(MAX_CATEGORIES)]
    rows, schema = encode_frame({"shop": common * 3 + ["rare", "rarer"]})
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
    (note,) = leak_notes(encode_frame(columns), np.where(flagged, -1.0, 1.0))
    assert '"payout", "status", "risk"' in note
    assert "honest" not in note


def test_a_placeholder_is_pointed_out():
    table = encode_frame({"ppm": np.where(WHOLE % 10, AMOUNT + 5, -999), "plain": AMOUNT})
    (note,) = placeholder_notes(table)
    assert "--missing=-999" in note
    assert "plain" not in note
