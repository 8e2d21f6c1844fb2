"""Which columns become entities and the time, and the user's word on that."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import outskirts
from outskirts.findings import compare
from outskirts.io.arrow import text_array
from outskirts.tables.columns import KeyColumn


def schema_of(table, **options):
    return outskirts.scan(table, **options).model.schema_


def test_the_summary_says_what_was_chosen(scanned):
    summary = " ".join(scanned.summary().split())
    assert "Entities: card, shop" in summary and 'Time: "paid".' in summary
    assert 'History: each "shop" over' in summary and "with flags from 3 days on" in summary


def test_names_and_the_order_of_the_columns_do_not_matter(scanned, table):
    rows = table[:9000]
    backwards = outskirts.scan(rows[rows.columns[::-1]], "fraud", label_delay="3d")
    np.testing.assert_array_equal(backwards.scores, scanned.scores)
    plain = rows.assign(card=rows.card.str[5:].astype(int)).set_axis(list("abcdefg"), axis=1)
    with pytest.warns(UserWarning, match='"c" was taken for an entity\'s number'):
        schema = schema_of(plain, label="g")
    assert (schema.entities, schema.time) == (["c", "d"], "b")
    assert schema_of(plain, label="g", numeric="c").entities == ["d"]


def test_a_quantity_is_no_entity(rng):
    count = 20_000
    even = rng.integers(300, size=count)
    table = {
        "a": even,
        "b": even + 30 * rng.normal(size=count),
        "c": rng.poisson(60, count),
        "d": np.arange(count) * 7 % 250 * (rng.random(count) < 0.95),
        "e": np.where(rng.random(count) < 0.3, 5, 1) * rng.integers(4, 16, count),
        "level (NO2)": rng.poisson(300, count),
        "f": rng.lognormal(5, 1, count).round(),
    }
    assert schema_of(pd.DataFrame(table).loc[np.arange(count // 3).repeat(3)]).entities == []
    assert schema_of(table).entities == []


def test_the_user_overrules(table):
    rows = table[:3000].assign(opened=table.paid[:3000].sample(frac=1, random_state=0).to_numpy())
    assert schema_of(rows, entity="Channel,shop").entities == ["shop", "channel"]
    assert schema_of(rows, time="opened").context.clock.sources == ["opened"]
    timeless = schema_of(rows, time=False)
    assert timeless.time is None and not timeless.context.histories
    assert schema_of(rows, entity=[], time=False).context is None


@pytest.mark.parametrize("delay", ["36h", "1.5 days", " 2160 MIN", timedelta(hours=36), "129600s"])
def test_a_delay_is_written_as_people_write_it(table, delay):
    schema = schema_of(table[:300], label="fraud", label_delay=delay)
    assert schema.context.histories[0].label_delay == 36 * 3600


def test_the_usual_delay_is_a_week_or_a_tenth_of_the_table(table):
    times = pd.to_datetime(table.paid)
    assert schema_of(table[::4]).context.histories[0].label_delay == 7 * 86_400
    span = (times[1999] - times[0]).total_seconds()
    assert schema_of(table[:2000]).context.histories[0].label_delay == pytest.approx(span / 10)


def test_windows_follow_the_pace(table):
    times = pd.to_datetime(table.paid)
    quick = table.assign(paid=times[0] + (times - times[0]) / 1000)
    assert schema_of(table).context.histories[0].windows == [3600, 86_400, 604_800, 2_592_000]
    assert schema_of(quick).context.histories[0].windows[:3] == [60, 600, 3600]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"entity": "cart"}, 'no column "cart"'),
        ({"time": "channel"}, '"channel" cannot be the time'),
        ({"entity": "fraud"}, "two roles, label and entity"),
        ({"entity": "paid", "time": "paid"}, "both the time and an entity"),
        ({"time": "paid", "ignore": "paid"}, "two roles, ignored and time"),
        ({"label_delay": 7}, 'number and a unit, as in `label_delay="7d"`'),
        ({"label_delay": "-1d"}, "not a span of time"),
        ({"label_delay": "500ms"}, "not a span of time"),
        ({"label_delay": "7d", "time": "amount"}, "plain numbers"),
    ],
)
def test_a_wrong_option_names_its_cause(table, options, message):
    with pytest.raises(ValueError, match=message):
        outskirts.scan(table[:300], "fraud", **options)


def test_a_delay_without_a_history_is_noted(table):
    with pytest.warns(UserWarning, match="label delay changes nothing"):
        outskirts.scan(table[:300].drop(columns="paid"), "fraud", label_delay="7d")


def test_a_method_that_uses_no_labels_gets_no_feature_made_from_them(table):
    rows = table[:6000]
    with pytest.warns(UserWarning, match="does not learn from labels"):
        scores = outskirts.scan(rows, "fraud", method="knn").scores
    np.testing.assert_array_equal(scores, outskirts.scan(rows, ignore="fraud", method="knn").scores)
    results = compare(table, "fraud", methods=["knn", "detector"]).results
    assert results[0].method == "detector" and results[1].auc < 0.75 < results[0].auc


def test_a_cards_own_attributes_do_not_crowd_out_its_amount(table, rng):
    number = table.card.str[5:].astype(int)
    fixed = {name: rng.lognormal(5, 2, 999)[number] for name in "uvwxyz"}
    histories = schema_of(table.assign(**fixed)).context.histories
    assert next(each for each in histories if each.key == "card").quantities[0] == ["amount"]


@given(st.lists(st.text("aZ07.,-+ é#/NnUuLl\t", max_size=5) | st.sampled_from(["N/A", "null"])))
def test_a_column_of_keys_is_hashed_as_its_cells_are(cells):
    column = KeyColumn("card", ["-7"])
    np.testing.assert_array_equal(column.many(text_array(cells)), list(map(column.one, cells)))
