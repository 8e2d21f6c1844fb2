import numpy as np
import pandas as pd
import pytest

import outskirts
from records import readings

KINDS = {
    "one machine": {"machines": 1, "days": 60, "rhythm": 3},
    "three": {},
    "daily": {"rhythm": 12},
    "weekly": {"rhythm": 3, "weekend": 5, "days": 50},
    "wandering": {"walk": 0.5},
}


def split(**kind):
    table = readings(**kind)
    cut = len(table) * 2 // 3
    return outskirts.scan(table[:cut]).model, table[cut:].reset_index(drop=True)


def first_machine(table):
    return table.index[table.pump == "pump-0"] if "pump" in table else table.index


@pytest.mark.parametrize("kind", KINDS)
def test_faults_raise_alarms_and_the_rest_do_not(kind):
    model, later = split(**KINDS[kind])
    assert (model.predict(later) == -1).mean() < 0.025
    own = first_machine(later)
    spike, shifted, stuck = own[40], own[100:140], own[200:215]
    later.loc[spike, "c"] += 9
    later.loc[shifted, "b"] += 2.5
    later.loc[stuck, "a"] = later.a[stuck[0]]
    alarms = model.predict(later) == -1
    assert alarms[spike] and alarms[own[41:50]].mean() < 0.3
    assert alarms[shifted[10:]].mean() > 0.9 and alarms[stuck[8:]].all()


def test_a_daytime_value_is_odd_at_night():
    model, later = split(rhythm=6)
    row = later.index[(later.pump == "pump-0") & (later["at"].dt.hour == 18)][4]
    later.loc[row, "a"] = 25
    assert later.a[first_machine(later)].max() > 25 and model.predict(later)[row] == -1
    assert str(model.explain(later)[row][0]).startswith("pump-0's a = 25 (expected 1")


@pytest.mark.parametrize("kind", KINDS)
def test_a_reading_with_no_recent_past_is_judged_alone(kind):
    model, later = split(**KINDS[kind])
    rows = later.loc[first_machine(later)[30::3]].to_dict("records")
    assert np.mean([model.score_one(row).outlier for row in rows]) < 0.03
    assert model.score_one(rows[0] | {"b": 60}).outlier
    assert model.score_one(rows[0] | {"c": 5000}).outlier


def test_a_new_machine_is_judged_by_its_own_changes():
    model, later = split()
    later = later[later.pump == "pump-0"].assign(pump="pump-9").reset_index(drop=True)
    later[["a", "b", "c"]] += 500
    later.loc[100, "b"] += 25
    reasons = model.explain(later)
    assert reasons[100][0].name == "b (change)" and model.predict(later)[100] == -1
    assert (model.predict(later) == -1).mean() < 0.2


def test_a_wandering_column_may_not_go_anywhere():
    model, later = split(machines=1, walk=0.5)
    later.loc[100:, "c"] += 1000
    assert (model.predict(later)[105:200] == -1).all()


def test_a_scan_groups_each_machines_alarms_into_episodes(tmp_path):
    table = readings(rhythm=3)
    faults = {f"pump-{n}": table.index[table.pump == f"pump-{n}"][300:360] for n in (0, 1)}
    table.loc[faults["pump-0"], "b"] += 12
    table.loc[faults["pump-1"], "a"] -= 14
    found = outskirts.scan(table.sample(frac=1, random_state=0))
    assert {episode.entity for episode in found.episodes(2)} == faults.keys()
    for episode in found.episodes(2):
        assert "2024-01-07 06:00:00" <= episode.start <= "2024-01-07 08:00:00"
        assert 55 <= episode.n_alarms <= 70
        assert episode.reasons.startswith(f"{episode.entity}'s ")
    assert f"Episodes of alarms: {len(found.episodes())}" in found.summary()
    found.write(tmp_path / "out.csv")
    found.report(tmp_path / "out.html")
    sizes = pd.read_csv(tmp_path / "out.csv").groupby("episode").size()
    assert sizes.to_dict() == {episode.number: episode.n_alarms for episode in found.episodes()}
    assert sizes.sum() == found.is_outlier.sum()
    assert "pump-1: 2024-01-07 0" in (tmp_path / "out.html").read_text()


@pytest.mark.parametrize("size", [6, 9])
def test_a_lasting_fault_is_marked_whole_where_the_noise_is_independent(size):
    table = readings(machines=1, days=40)
    table.loc[1200:1259, "b"] += size
    alarms = outskirts.scan(table).is_outlier
    assert alarms[1205:1260].all() and alarms[:1200].mean() < 0.02


def test_new_rows_are_grouped_too():
    model, later = split(machines=1, rhythm=3)
    later.loc[50:79, "b"] += 9
    episode = model.episodes(later)[0]
    assert (episode.entity, episode.first_row) == (None, 51) and 80 <= episode.last_row <= 92
    assert model.episodes(later[:0]) == outskirts.scan(later[["a", "b"]]).episodes() == []


def test_the_time_may_be_an_index_or_two_columns_or_a_number():
    table = readings(machines=1, walk=0.5)
    at, values = table["at"], table.drop(columns="at")
    for rows, time in [
        (table.set_index("at"), None),
        (values.assign(day=at.dt.strftime("%Y-%m-%d"), hour=at.dt.strftime("%H:%M")), None),
        (values.assign(t=np.arange(len(at)) / 10), "t"),
        (values.assign(t=at.astype("M8[s]").astype(int)), "t"),
    ]:
        found = outskirts.scan(rows[:600], time=time)
        assert "Series: a reading every " in found.summary()
        assert (found.model.predict(rows[600:]) == -1).mean() < 0.03


def test_a_series_drifts_in_its_own_columns():
    model, later = split(machines=1, rhythm=3)
    assert model.drift(later.assign(b=later.b + 2)).columns == ["b"]
