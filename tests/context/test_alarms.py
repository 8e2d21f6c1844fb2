"""What a context lets the detector see, and how it says so."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

import outskirts
from outskirts import _core
from records import payments

RUN = (1, None)


@pytest.fixture(scope="module")
def honest():
    table, kinds = payments(12_000)
    table = table[kinds == ""].drop(columns="fraud").reset_index(drop=True)
    return table.assign(paid=table.paid.str[:10])


@pytest.fixture(scope="module")
def modest(honest):
    """A late row of a card that spends little, and often."""
    amounts = honest.groupby("card").amount
    is_modest = amounts.transform("median").between(15, 30) & (amounts.transform("size") > 50)
    return honest[is_modest].iloc[[-30]]


def scan_with(honest, planted):
    planted = planted.assign(payment=[f"X{number}" for number in range(len(planted))])
    found = outskirts.scan(pd.concat([honest, planted], ignore_index=True))
    return next(row for row in found.outliers() if row.row == len(found.scores))


def test_an_amount_that_is_large_for_its_card(honest, modest):
    assert (honest.amount > 200).mean() > 0.03
    card, usual = modest.card.item(), honest.amount[honest.card == modest.card.item()].median()
    reasons = scan_with(honest, modest.assign(amount=200)).reasons
    times, told = re.match(rf"amount 200 is (\S+) times {card}'s usual ([\d.]+)", reasons).groups()
    assert float(told) == pytest.approx(usual, 0.15) == 200 / float(times)


def test_a_burst_of_ordinary_payments(honest, modest):
    burst = pd.concat([modest] * 12).assign(amount=np.arange(5.0, 17))
    count = 12 + ((honest.card == modest.card.item()) & (honest.paid == modest.paid.item())).sum()
    assert (
        f"{modest.card.item()}'s {count}th row today; usually" in scan_with(honest, burst).reasons
    )


def test_a_new_source_that_calls_on_many_hosts(rng):
    source, seconds = rng.zipf(1.4, 30_000) % 300, rng.uniform(0, 9000, 30_000)
    host = (7 * source + rng.integers(5, size=30_000)) % 200
    log = {
        "at": pd.Timestamp("2024") + pd.to_timedelta(np.r_[seconds, 7000 + np.arange(90) / 9], "s"),
        "source": [f"10.0.0.{number}" for number in source] + ["10.9.9.9"] * 90,
        "host": [f"172.16.0.{number}" for number in (*host, *range(90))],
        "size": rng.lognormal(6, 1, 30_090),
    }
    found = outskirts.scan(log)
    assert found.is_outlier[-90:].mean() > 0.6
    assert any(" different host in " in row.reasons for row in found.outliers(40))


def test_a_payment_that_was_made_twice(honest, modest):
    assert scan_with(honest, modest).reasons.startswith(f"repeats row {modest.index[0] + 1:,}")


def test_flags_teach_what_an_entitys_past_means(scanned, table):
    blind = outskirts.scan(table[:9000], "fraud", entity=[])
    is_fraud = payments(12_000)[1][:9000] != ""
    assert average_precision_score(is_fraud, blind.scores) < 0.25
    assert average_precision_score(is_fraud, scanned.scores) > 0.4


def test_the_flags_that_follow_bear_out_the_first_at_a_shop():
    table, kinds = payments(30_000)
    found = outskirts.scan(table, "fraud")
    listed = [row.row - 1 for row in found.suspect_labels().wrong_flags]
    is_wrong = (table.fraud == "yes").to_numpy() & (kinds == "")
    assert is_wrong[listed].mean() > 0.7 and is_wrong[listed].sum() > 0.7 * is_wrong.sum()
    missed = [row.row - 1 for row in found.suspect_labels().missed_outliers]
    assert len(missed) > 50 and (kinds[missed] != "").mean() > 0.7


def sales(rng, products, count=6000, wrong=0.005):
    product, is_wrong = rng.integers(products, size=count), rng.random(count) < wrong
    items = np.ceil(rng.lognormal(2, 1, count))
    price = rng.lognormal(3, 1.2, products)[product] * rng.lognormal(0, 0.1, count)
    total = items * price * np.where(is_wrong, rng.choice([4, 0.25], count), 1)
    names = [f"item-{number}" for number in product]
    return pd.DataFrame({"product": names, "items": items, "total": total}), is_wrong


@pytest.mark.parametrize(("products", "wrong"), [(5, 0.005), (60, 0.04), (1100, 0.005)])
def test_a_price_per_unit_is_set_against_its_products(rng, products, wrong):
    table, is_wrong = sales(rng, products, 12_000, wrong)
    found = outskirts.scan(table[:9000])
    alarms = np.r_[found.is_outlier, found.model.predict(table[9000:]) == -1]
    assert alarms[is_wrong].mean() > 0.9 and alarms[9000:][~is_wrong[9000:]].mean() < 0.02
    reason = found.model.explain(table[is_wrong][:1])[0][0]
    assert re.fullmatch(r"total per items \S+ is .+ item-\d+'s usual \S+", str(reason))


def test_a_peers_usual_value_is_the_median_of_the_others(rng):
    records = np.c_[np.zeros((300, 4)), np.arange(300) % 47, rng.normal(size=300)]
    peers = _core.context.Peers(records, 4, [(5, None, 0, 1, 1)], np.empty(0), RUN)
    found = peers.measure(records, [peers.names().index(name) for name in ("usual0", "size")], RUN)
    for row, (usual, size) in enumerate(found):
        others = np.delete(records, row, axis=0)
        values = others[others[:, 4] == records[row, 4], 5]
        assert (usual, size) == (pytest.approx(np.median(values)), len(values) + 1)


def test_a_peers_flag_rate_has_not_seen_the_rows_own_flag(rng):
    records = np.c_[np.zeros((200, 4)), rng.integers(9, size=200), rng.normal(size=200)]
    verdicts = np.where(records[:, 4] + rng.normal(size=200) > 5, -1.0, 1.0)

    def flags(verdicts):
        peers = _core.context.Peers(records, 4, [], verdicts, RUN)
        return peers.measure(records, [peers.names().index("flags")], RUN)[:, 0]

    for row in range(20):
        changed = flags(verdicts * np.where(np.arange(200) == row, -1, 1)) != flags(verdicts)
        assert changed.any() and not changed[row]


def test_a_key_of_many_values_is_known_by_its_flags(rng):
    agent = rng.integers(2500, size=30_000)
    is_fraud = (agent % 50 == 0) & (rng.random(30_000) < 0.8)
    table = {"agent": [f"a{n}" for n in agent], "x": rng.normal(size=30_000), "y": is_fraud}
    assert average_precision_score(is_fraud, outskirts.scan(table, "y").scores) > 0.6


@pytest.mark.parametrize("tail", [0.2, 0.005])
def test_flags_in_the_less_common_categories_are_learned(rng, tail):
    kind = rng.choice(70, 20_000, p=[(1 - tail) / 48] * 48 + [tail / 22] * 22)
    is_fraud = (kind >= 48) & (kind % 3 > 0) & (rng.random(20_000) < 0.9)
    table = {"kind": [f"k{n}" for n in kind], "x": rng.normal(size=20_000), "y": is_fraud}
    found = outskirts.scan(table, "y")
    assert ("kind (flag rate)" in found.model.feature_names_in_) == (tail > 0.01)
    assert average_precision_score(is_fraud, found.scores) > (0.8 if tail > 0.01 else 0.5)


def test_a_wrong_flag_gains_nothing_from_its_keys_flag_rate(rng):
    agent = rng.integers(150, size=15_000)
    is_honest, is_wrong = agent % 20 > 0, rng.random(15_000) < 0.03
    amounts = rng.lognormal(3, 1, 150)[agent] * rng.lognormal(0, 0.4, 15_000)
    flags = np.where(is_honest, is_wrong, rng.random(15_000) < 0.4)
    found = outskirts.scan({"agent": agent, "x": amounts, "y": flags}, "y", entity="agent")
    assert roc_auc_score(is_wrong[is_honest], found.scores[is_honest]) < 0.57


@pytest.mark.parametrize("copies", [1, 4])
def test_random_flags_find_no_support_in_a_context(honest, rng, copies):
    table = honest[:2500].assign(note=[f"bought {rng.bytes(6).hex()} today" for _ in range(2500)])
    table = table.assign(y=rng.random(2500) < 0.1).loc[np.arange(2500).repeat(copies)]
    for time in (None, False):
        found = outskirts.scan(table.drop(columns="payment"), "y", time=time)
        assert roc_auc_score(table.y, found.scores) < 0.56


def test_a_context_that_means_nothing_does_little_harm(rng):
    X, is_outlier = rng.normal(size=(5000, 5)), rng.random(5000) < 0.05
    X[is_outlier] *= 2.5
    table = pd.DataFrame(X, columns=list("abcde"))
    table["at"] = pd.Timestamp("2024") + pd.to_timedelta(np.sort(rng.integers(9e6, size=5000)), "s")
    alone = outskirts.scan(table).scores
    scores = outskirts.scan(table.assign(card=rng.integers(300, size=5000)), entity="card").scores
    assert roc_auc_score(is_outlier, scores) > roc_auc_score(is_outlier, alone) - 0.01


def test_a_new_value_of_a_key_is_unusual_where_all_are_common(rng):
    table = {"code": [f"k{n}" for n in rng.integers(200, size=8000)], "x": rng.normal(size=8000)}
    model, new = outskirts.scan(table).model, [{"code": "k999", "x": 0}, {"code": "k7", "x": 0}]
    assert model.predict(new).tolist() == [-1, 1]
    assert str(model.explain(new)[0][0]) == "code k999 has no other row"


def test_a_reason_names_a_category(rng):
    table = {"make": rng.choice(["Kia", "Ford"], 500, p=[0.9, 0.1]), "x": rng.normal(size=500)}
    reason = outskirts.Detector().fit(table).explain([{"make": "Lada", "x": 0}])[0][0]
    _, name, value, low, high, _ = reason
    assert (name, value, low, high) == ("make", "Lada", "Kia", "Kia")
    assert str(reason) == "make = Lada, a new value (most often Kia)"
