"""What has moved, and what was bound to move."""

import json

import numpy as np
import pytest

import outskirts
from estimators import DETECTORS, each
from outskirts.cli import main
from storage.samples import STORED

pd = pytest.importorskip("pandas")
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

COUNT = 1500


def table_of(rng):
    numbers = {"a": rng.normal(size=COUNT), "b": rng.lognormal(size=COUNT)}
    return pd.DataFrame(numbers | {"kind": rng.choice(list("xyz"), COUNT)})


@each(DETECTORS)
def test_the_moved_column_is_named_beside_both_rates(kind, rng):
    model, new = kind(false_alarm_rate=0.02).fit(table_of(rng)), table_of(rng)
    assert model.drift(new).columns == []
    drift = model.drift(moved := new.assign(a=new["a"] + 3))
    assert drift.columns == ["a"]
    assert drift.alarm_rate == np.mean(model.predict(moved) == -1)
    assert (drift.false_alarm_rate, drift.n_rows) == (0.02, COUNT)


@pytest.mark.parametrize(
    ("column", "change", "words"),
    [
        ("a", lambda cells: 2 * cells, "a is "),
        ("a", lambda cells: cells.mask(cells.index % 5 == 0), "a is blank in 20%"),
        ("kind", lambda cells: cells.replace("x", "y"), "kind is y in"),
        ("kind", lambda cells: cells.replace("x", "w"), "kind is a new or rare value"),
    ],
)
def test_each_kind_of_change_is_put_in_words(column, change, words, rng):
    model, new = outskirts.Gaussian().fit(table_of(rng)), table_of(rng)
    drift = model.drift(new.assign(**{column: change(new[column])}))
    assert drift.columns == [column]
    assert words in str(drift)


@pytest.mark.parametrize("count", [1, 30, 1000])
def test_chance_seldom_names_a_column(count, rng):
    model = outskirts.Gaussian().fit(rng.normal(size=(1000, 30)))
    assert sum(bool(model.drift(rng.normal(size=(count, 30))).columns) for _ in range(30)) <= 1


def test_a_model_of_format_version_1_tells_drift_too():
    model = outskirts.load(STORED / "Gaussian.osk")
    rows = np.tile(json.loads((STORED / "Gaussian.json").read_text())["rows"], (5, 1))
    assert model.drift(rows + 9 * np.eye(3)[1]).columns == ["x1"]


def moments(rng, period, hours):
    seconds = np.sort(rng.uniform(period, period + 1, COUNT)) * hours * 3600
    return pd.Timestamp("2024-03-05 09:00") + pd.to_timedelta(seconds.round(), "s")


def morning_job(rng, period):
    days = pd.date_range(["2023-12-01", "2024-04-08"][period], periods=100).repeat(COUNT // 100)
    minutes = pd.to_timedelta(540 + rng.integers(20, size=COUNT), "min")
    return (days + minutes).tz_localize("Europe/Berlin")


BOUND_TO_MOVE = {
    "Year": lambda rng, period: rng.integers(1994, 1996, COUNT) + 2 * period,
    "fiscal_year": lambda rng, period: np.full(COUNT, 2023 + period),
    "odometer": lambda rng, period: np.cumsum(rng.exponential(size=COUNT)) + period * COUNT,
    "month": lambda rng, period: moments(rng, period, 24 * 120).month,
    "logged": lambda rng, period: moments(rng, period, 3),
    "clock": lambda rng, period: moments(rng, period, 3).strftime("%H:%M:%S"),
    "started": morning_job,
}


@pytest.mark.parametrize("name", BOUND_TO_MOVE)
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_column_that_is_bound_to_move_raises_no_alarms(name, suffix, rng, tmp_path):
    old, new = (table_of(rng).assign(**{name: BOUND_TO_MOVE[name](rng, p)}) for p in (0, 1))
    getattr(old, f"to_{suffix}")(path := tmp_path / f"old.{suffix}", index=False)
    model = outskirts.scan(path).model
    drift = model.drift(new)
    assert drift.columns == []
    assert drift.alarm_rate < 0.03
    one_by_one = [model.score_one(row).score for row in new[:5].to_dict("records")]
    np.testing.assert_allclose(one_by_one, model.outlier_score(new[:5]))


def test_an_absurd_year_still_raises_an_alarm(rng):
    old = table_of(rng).assign(Year=rng.integers(2015, 2024, COUNT))
    model, usual = outskirts.Detector().fit(old), {"a": 0, "b": 1, "kind": "x"}
    verdicts = [model.score_one(usual | {"Year": year}).outlier for year in (2026, 2204, 1024)]
    assert verdicts == [False, True, True]


@pytest.mark.parametrize("shift", [0, 5])
def test_score_says_when_alarms_run_high(shift, rng, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    outskirts.Detector().fit(table_of(rng)).save("m.osk")
    table_of(rng).assign(a=lambda new: new["a"] + shift).to_csv("new.csv", index=False)
    assert main(["score", "m.osk", "new.csv", "-o", "out.csv"]) == 0
    said = capsys.readouterr().err
    assert ("far above the rate asked" in said and 'Moved: "a"' in said) == bool(shift)
