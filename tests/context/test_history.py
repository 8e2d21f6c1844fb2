"""The core's histories, against plain loops."""

import copy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from outskirts import _core

RUN = (2, None)
NONE = np.empty(0)
WINDOWS, MEMORY, DELAY = [2.0, 5.0, 12.0, 30.0], 40.0, 4.0
TIME, ID, KEY, PARTNER, AMOUNT = 0, 2, 4, 5, 6


def make_records(seed, count=150, span=120):
    """Times often tie, and rows often repeat."""
    random = np.random.default_rng(seed)
    records = np.full((count, 7), np.nan)
    records[:, TIME] = np.sort(random.integers(span, size=count))
    records[:, ID] = np.arange(count)
    records[:, [KEY, PARTNER]] = random.integers(4, size=(count, 2))
    records[:, AMOUNT] = random.integers(1, 12, count)
    return records, random.choice([-1, 1, np.nan], count)


def activity(records, most_entities=1000):
    amount, kept = (AMOUNT, None, 0.5, 1.0, 1.0), (MEMORY, MEMORY, most_entities)
    options = WINDOWS, DELAY, [amount], [PARTNER], [KEY, PARTNER, AMOUNT]
    return _core.context.Activity(records, KEY, *options, kept, RUN)


def series(records):
    return _core.context.Series(records, KEY, [AMOUNT], 2.0, False, (MEMORY, MEMORY, 1000), RUN)


def measured(history, records):
    return history.measure(records, list(range(len(history.names()))), RUN)


each_kind = pytest.mark.parametrize("kind", [activity, series])
seeds = st.integers(0, 10_000)


@given(seeds)
def test_counts_sums_and_flags_are_those_of_the_earlier_rows(seed):
    records, verdicts = make_records(seed)
    history = activity(records)
    history.observe(records, verdicts, True, [], None, RUN)
    found = dict(zip(history.names(), measured(history, records).T, strict=True))
    for row in range(0, len(records), 7):
        ages = records[row, TIME] - records[:, TIME]
        own = (records[:, KEY] == records[row, KEY]) & (np.arange(len(records)) <= row)
        for at, window in enumerate(WINDOWS):
            assert found[f"count{at}"][row] == (own & (ages < window)).sum()
            assert found[f"sum{at}"][row] == records[own & (ages < window), AMOUNT].sum()
        for at, window in enumerate([*WINDOWS[1:], MEMORY - DELAY]):
            arrived = verdicts[own & (ages >= DELAY) & (ages < DELAY + window)]
            flags = (arrived == -1).sum()
            assert found[f"flags{at}"][row] == flags
            assert found[f"flag_rate{at}"][row] == flags / (np.isfinite(arrived).sum() + 0.5)
        assert found["partners0"][row] == len(set(records[own & (ages < WINDOWS[1]), PARTNER]))
        before = own & (ages < MEMORY) & (np.arange(len(records)) < row)
        assert found["idle"][row] == ages[before].min(initial=MEMORY)
        is_new = before.any() and records[row, PARTNER] not in records[before, PARTNER]
        has_habit = before.sum() > len(set(records[before, PARTNER]))
        assert (found["novelty0"][row] > 0) == (is_new and has_habit)
        repeats = (records[before, KEY:] == records[row, KEY:]).all(axis=1).any()
        assert (found["repeat"][row] > 0) == repeats


@each_kind
@given(seeds, st.integers(1, 149))
def test_no_later_row_and_no_verdict_on_its_way_changes_a_measure(kind, seed, row):
    records, verdicts = make_records(seed)
    whole = kind(records)
    past = copy.deepcopy(whole)
    whole.observe(records, verdicts, False, [], None, RUN)
    has_arrived = records[:row, TIME] <= records[row, TIME] - DELAY
    past.observe(records[:row], np.where(has_arrived, verdicts[:row], np.nan), False, [], None, RUN)
    np.testing.assert_array_equal(measured(whole, records)[row], measured(past, records[[row]])[0])


@each_kind
@given(seeds, st.booleans())
def test_a_batch_is_measured_as_its_rows_are_one_at_a_time(kind, seed, has_ids):
    records, _ = make_records(seed, span=400)
    records[:, ID] *= 1 if has_ids else np.nan
    history = kind(records)
    batch = measured(history, records)
    for row, expected in zip(records[:, None], batch, strict=True):
        np.testing.assert_array_equal(measured(history, row)[0], expected)
        history.observe(row, NONE, False, [], row[0, TIME], RUN)
    assert history.size()[0] < len(records) / 2  # it has been forgetting all along


@each_kind
@given(seeds)
def test_rows_may_come_in_any_order_and_more_than_once(kind, seed):
    records, verdicts = make_records(seed)
    records[:, TIME] += np.arange(len(records)) / 1024
    tidy = kind(records)
    untidy, random = copy.deepcopy(tidy), np.random.default_rng(seed)
    tidy.observe(records, verdicts, False, [], None, RUN)
    for part in np.array_split(random.permutation(len(records)), 9):
        untidy.observe(records[part], NONE, False, [], None, RUN)
    for part in np.array_split(random.permutation(len(records)), 4):
        unnamed = records[part] * np.where(np.arange(7) == ID, np.nan, 1)
        untidy.observe(unnamed, verdicts[part], False, [], None, RUN)
    order = random.permutation(len(records))
    assert untidy.size() == tidy.size() == (len(records), 4)
    np.testing.assert_array_equal(measured(untidy, records[order]), measured(tidy, records)[order])


@each_kind
@given(seeds)
def test_a_history_that_was_saved_measures_as_before(kind, seed):
    records, verdicts = make_records(seed, span=300)
    history = kind(records)
    history.observe(records[:120], verdicts[:120], True, [], records[119, TIME], RUN)
    again = type(history).from_state(history.state())
    np.testing.assert_array_equal(measured(again, records[120:]), measured(history, records[120:]))


def test_the_longest_idle_entities_go_first():
    records, _ = make_records(0, 300)
    records[:, TIME], records[:, KEY] = np.arange(300) / 100, np.arange(300)
    history = activity(records, most_entities=100)
    for part in np.split(records, 30):
        history.observe(part, NONE, False, [], part[-1, TIME], RUN)
        assert history.size()[1] <= 100
    assert history.state()["model.held.keys"].tolist() == list(range(300))[-history.size()[1] :]


def test_a_mistyped_date_erases_nothing():
    records, _ = make_records(0, span=30)
    history = activity(records)
    records[-1, TIME] = 1e9
    history.observe(records, NONE, False, [], 1e9, RUN)
    assert history.size()[0] == len(records)


def test_one_wild_amount_sets_no_habit():
    records, _ = make_records(0, 40, span=30)
    records[:, KEY], records[:, AMOUNT] = 0, 10
    records[5, AMOUNT] = 1e4
    history = activity(records)
    assert measured(history, records)[-1, history.names().index("usual0")] == pytest.approx(
        10, 0.12
    )


def test_a_whole_number_has_the_hash_of_its_digits():
    numbers = np.array([0, 7, -7, 2**63 - 1, -(2**63)])
    expected = [_core.context.hash_of(str(number).encode()) for number in numbers.tolist()]
    assert _core.context.hashes_of_wholes(numbers).tolist() == expected
    # Saved models hold these.
    assert _core.context.hash_of(b"card-17") == 2765260352286715
