"""Gross values raise an alarm whatever the labels say, and rare harmless ones do not."""

import numpy as np
import pandas as pd
import pytest

from outskirts import Detector

COUNT = 2000


@pytest.fixture(params=["unlabelled", "labelled"])
def fit(request, rng):
    """Adds a column that the flags follow, and returns the model's alarms for new rows."""

    def fitted(columns):
        table = pd.DataFrame(columns).assign(risk=rng.normal(size=COUNT))
        flagged = table.risk + rng.normal(size=COUNT) > 2.3
        y = np.where(flagged, -1, 1) if request.param == "labelled" else None
        model = Detector().fit(table, y)
        return lambda **cells: model.score_one(cells | {"risk": -1.0}).outlier

    return fitted


@pytest.mark.parametrize("draw", ["normal", "uniform", "exponential", "lognormal"])
def test_a_cell_five_deviations_beyond_the_range(draw, fit, rng):
    x = getattr(rng, draw)(size=COUNT)
    others = {f"x{i}": rng.normal(size=COUNT) for i in range(12)}
    alarm, usual = fit(others | {"x": x}), dict.fromkeys(others, 0.0)
    assert alarm(**usual, x=x.max() + 5 * x.std()) and alarm(**usual, x=x.min() - 5 * x.std())
    assert not alarm(**usual, x=np.median(x))


def test_a_light_tail_needs_a_smaller_margin_than_a_long_one(fit, rng):
    others = {f"x{i}": rng.normal(size=COUNT) for i in range(40)}
    light, long = rng.normal(size=COUNT), rng.lognormal(size=COUNT)
    alarm, usual = fit(others | {"light": light, "long": long}), dict.fromkeys(others, 0.0)
    assert alarm(**usual, light=light.max() + 3.2, long=1)
    assert not alarm(**usual, light=0, long=long.max() + 3.2)


@pytest.mark.parametrize("wild", [[1e9], [143.0, 143.0, 143.0], [140.0, 150.0, -999.0]])
def test_wild_training_cells_do_not_hide_a_later_one(wild, fit, rng):
    alarm = fit({"age": np.r_[wild, rng.normal(40, 8, COUNT - len(wild))]})
    assert alarm(age=143) and not alarm(age=45)


def test_a_cell_in_a_gap(fit, rng):
    alarm = fit({"level": rng.uniform(0, 100, COUNT) + 300 * rng.integers(0, 2, COUNT)})
    assert [alarm(level=level) for level in (50, 200, 350)] == [False, True, False]


@pytest.mark.parametrize("parts", [1, 5])
def test_a_broken_total_but_not_one_with_a_blank(parts, fit, rng):
    cells = pd.DataFrame(rng.normal(50, 10, (COUNT, parts))).add_prefix("part")
    total = cells.sum(axis=1) + rng.normal(0, 0.2, COUNT)
    alarm = fit(cells.mask(rng.random(cells.shape) < 0.05).assign(total=total))
    row = dict.fromkeys(cells, 55.0)
    assert alarm(**row, total=55 * parts - 6) and not alarm(**row, total=55 * parts)
    assert not alarm(**row | {"part0": None}, total=55 * parts)


def test_a_value_far_off_for_its_category(fit, rng):
    shop = rng.integers(0, 100, COUNT)
    alarm = fit({"shop": [f"s{k}" for k in shop], "sales": rng.normal(10.0 * shop, 3)})
    assert alarm(shop="s90", sales=300) and not alarm(shop="s30", sales=300)


def test_a_change_in_a_constant_but_not_its_rounding(fit, rng):
    alarm = fit({"x": rng.normal(size=COUNT), "rate": 0.3})
    assert alarm(x=0, rate=0.31) and not alarm(x=0, rate=np.float32(0.3))


@pytest.mark.parametrize("cell", [np.inf, "-inf", "9000000 g", 1e300])
def test_an_infinite_or_wild_cell(cell, fit, rng):
    alarm = fit({"weight": [f"{kg:.1f} kg" for kg in rng.normal(5, 1, COUNT)]})
    assert alarm(weight=cell) and not alarm(weight="5000 g")


@pytest.mark.parametrize("rare", [{"x0": np.nan}, {"mark": 1}, {"town": "Chur"}])
def test_a_rare_mark_or_a_blank_ranks_below_a_far_value(rare, rng):
    table = pd.DataFrame(rng.normal(size=(500, 3))).add_prefix("x")
    table = table.assign(mark=np.arange(500) // 498, town=rng.choice(["Bern", "Sion"], 500))
    table.loc[0], table.loc[1] = (0, 0, 0, 0, "Bern"), (0, 6.5, 0, 0, "Bern")
    table.loc[0, list(rare)] = list(rare.values())
    assert Detector().fit(table).outlier_scores_.argmax() == 1


def test_long_tails_do_not_drown_the_labels(rng):
    X, truth = rng.lognormal(0, 2, (1600, 80)), rng.random(1600) < 0.05
    X[:, 0] = rng.normal(6 * truth)
    model = Detector().fit(X[:400], np.where(truth[:400], -1, 1))
    alarms = model.predict(X[400:]) == -1
    assert alarms[truth[400:]].mean() > 0.9 and alarms[~truth[400:]].mean() < 0.03
