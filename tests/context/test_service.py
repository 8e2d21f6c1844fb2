"""A fitted model's history, through the public methods."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import outskirts
from records import one_by_one, payments, readings


def held(model):
    return [each.model.size() for each in model.schema_.context.histories]


def test_scoring_changes_nothing_and_reads_no_label(model, later):
    before, scores = held(model), model.outlier_score(later)
    assert_array_equal(model.outlier_score(later.assign(fraud="yes")), scores)
    assert_array_equal(model.outlier_score(later.drop(columns="fraud")), scores)
    assert held(model) == before


@pytest.mark.parametrize("digits", [19, 10], ids=["seconds", "days"])
def test_a_batch_scores_as_its_rows_do_one_at_a_time(table, digits):
    table = table.assign(paid=table.paid.str[:digits]).drop(columns="payment")
    model, later = outskirts.scan(table[:4000], "fraud").model, table[4000:4300]
    later = later.iloc[[*range(300), 299, 299]]
    assert_array_equal(model.outlier_score(later), one_by_one(model, later))


def test_so_does_a_batch_of_readings():
    table = readings(rhythm=3, walk=0.3)
    table["at"] = table["at"].dt.tz_localize("Asia/Tokyo")
    model, later = outskirts.scan(table[:2000]).model, table[2000:2300]
    assert_array_equal(model.outlier_score(later), one_by_one(model, later))


def test_rows_that_are_held_count_once(model, later):
    scores = model.outlier_score(later)
    size = held(model.observe(later))
    assert_array_equal(model.outlier_score(later), scores)
    model.observe(later[::3].drop(columns="payment")).observe(later.iloc[5])
    assert held(model) == size
    assert_array_equal(model.outlier_score(later[::-7]), scores[::-7])


def test_rows_need_not_be_sorted(model, scanned, table, later):
    later = later.drop_duplicates("paid")
    mixed = np.random.default_rng(0).permutation(len(later))
    assert_array_equal(model.outlier_score(later.iloc[mixed]), model.outlier_score(later)[mixed])
    backwards = outskirts.scan(table[:9000][::-1], "fraud", label_delay="3d")
    assert len({*backwards.ranking[:100]} & {*(8999 - scanned.ranking[:100])}) > 75


@settings(max_examples=15)
@given(st.integers(200, 2900), st.integers(0, 100))
def test_no_later_row_and_no_label_on_its_way_changes_a_score(scanned, later, row, seed):
    random, times = np.random.default_rng(seed), pd.to_datetime(later.paid)
    now, future = later.iloc[[row]], times > times.iloc[row]
    expected = copy.deepcopy(scanned.model).observe_labels(later[:row]).outlier_score(now)
    changed = later.copy()
    changed.loc[future, "amount"] *= random.uniform(0, 50, future.sum())
    changed.loc[future, "card"], changed.loc[future, "shop"] = now.card.item(), now.shop.item()
    changed.loc[times > times.iloc[row] - timedelta(3), "fraud"] = "yes"
    model = copy.deepcopy(scanned.model).observe_labels(changed)
    assert model.outlier_score(changed)[row] == model.outlier_score(now)[0] == expected[0]


def test_a_flag_counts_from_the_delay_on_and_can_be_taken_back(model, later):
    start = pd.Timestamp(later.paid.iloc[0])
    rows = later[:9].assign(shop="shop-new", paid=[str(start + timedelta(0, n)) for n in range(9)])
    probes = later[20:22].assign(shop="shop-new", paid=[start + timedelta(d) for d in (2.9, 3.1)])
    calm = model.observe(rows).outlier_score(probes)
    early, due = model.observe_labels(rows.assign(fraud="YES")).outlier_score(probes)
    assert early == calm[0] and calm[1] < model.threshold_ < due
    assert "shop-new had 9 flags in the 24 hours to" in str(model.explain(probes)[1][0])
    assert model.observe_labels(rows.assign(fraud="")).outlier_score(probes)[1] == due
    model.observe_labels(rows.drop(columns="fraud"), np.ones(9))
    assert model.outlier_score(probes)[1] < model.threshold_


def test_late_verdicts_are_read_in_the_coding_of_the_scan(table, later):
    words = {"yes": "stolen", "no": "fine", "": "open"}
    coded = table[:9000].assign(fraud=table.fraud[:9000].map(words))
    first = outskirts.scan(coded, "fraud", outlier="stolen", normal="fine").model
    second = outskirts.scan(table[:9000], "fraud").model.observe_labels(later)
    for _, part in later.groupby("fraud"):
        first.observe_labels(part.assign(fraud=part.fraud.map(words)))
    assert_array_equal(first.outlier_score(later), second.outlier_score(later))


def test_verdicts_without_a_label_column_are_refused_and_change_nothing(model, table, later):
    before = held(model)
    with pytest.raises(ValueError, match='no column "fraud"'):
        model.observe_labels(later.drop(columns="fraud"))
    with pytest.raises(ValueError, match='no column "card"'):
        model.observe(later.drop(columns="card"))
    assert held(model) == before
    with pytest.raises(ValueError, match="Pass the verdicts as y"):
        outskirts.Detector().fit(table[:500]).observe_labels(later)


def test_fit_on_a_frame_is_the_scan(table):
    rows, y = table[:4000].drop(columns="fraud"), table.fraud[:4000].map({"yes": -1, "no": 1})
    fitted = outskirts.Detector(n_jobs=1).fit(rows, y)
    assert_array_equal(fitted.outlier_scores_, outskirts.scan(table[:4000], "fraud").scores)


def test_the_history_is_saved_as_hashes(model, later, tmp_path):
    model.observe_labels(later[:2000]).save(tmp_path / "model.osk")
    for data in ((tmp_path / "model.osk").read_bytes(), pickle.dumps(model)):
        assert not any(word in data for word in (b"card-", b"shop-", b"T1000"))
    scores = model.outlier_score(later[2000:])
    for again in (outskirts.load(tmp_path / "model.osk"), pickle.loads(pickle.dumps(model))):
        assert_array_equal(again.outlier_score(later[2000:]), scores)


def test_the_history_stays_within_its_windows(model, table):
    times, sizes = pd.to_datetime(table.paid), []
    for turn in range(1, 9):
        model.observe(table.assign(paid=times + timedelta(90 * turn)))
        sizes.append(held(model)[0][0])
    assert max(sizes) < 1.7 * len(table)


def test_a_key_may_be_spelt_in_any_way(table, later):
    def numbered(rows):
        return rows.assign(card=rows.card.str[5:].astype(int))

    model = outskirts.scan(numbered(table[:3000]), entity="card").model
    rows = numbered(later[:300])
    for cards in (rows.card.astype(float), rows.card.map(" {:05} ".format)):
        assert_array_equal(model.outlier_score(rows.assign(card=cards)), model.outlier_score(rows))


def test_a_row_without_a_key_or_a_time_is_scored_and_not_held(model, later):
    before, row = held(model), later.iloc[0].to_dict()
    for blank in ({"paid": None}, {"paid": "9999-12-31"}, {"card": None, "shop": "n/a"}):
        assert model.score_one(row | blank).score == model.outlier_score([row | blank])[0]
        assert held(model.observe(row | blank)) == before


def test_a_model_without_a_history_has_nothing_to_observe(table):
    model = outskirts.scan(table[:1000], "fraud", time=False).model
    scores = model.outlier_score(table[:50])
    assert_array_equal(model.observe(table).observe_labels(table).outlier_score(table[:50]), scores)


def test_threads_may_score_while_others_observe(model, later):
    expected = model.outlier_score(later)
    parts = [later[at : at + 100] for at in range(0, len(later), 100)]
    with ThreadPoolExecutor(4) as pool:
        observed = pool.map(model.observe, parts[::-1])
        for scores in pool.map(model.outlier_score, [later] * 6):
            assert np.isclose(scores, expected).mean() > 0.99  # rows of one second may swap
        list(observed)


def test_a_model_that_goes_on_learning_observes_too():
    table = readings(machines=1, walk=0.5)
    model = outskirts.GaussianMixture().fit(table[:500])
    assert held(model.partial_fit(table[500:600])) == [(600, 1)]


@pytest.mark.parametrize("method", ["detector", "knn", "soft-svdd"])
def test_new_rows_raise_the_false_alarms_that_were_asked(method):
    table, kinds = payments(20_000, seed=1)
    honest = table[kinds == ""].drop(columns="fraud")
    model = outskirts.scan(honest[:8000], method=method).model
    assert 0.003 < (model.predict(honest[8000:]) == -1).mean() < 0.02
    assert model.drift(honest[8000:]).columns == []
