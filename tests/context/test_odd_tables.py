"""Whatever its keys, times and numbers are like, a table gets scores or a clear refusal."""

import pickle

import numpy as np
import pytest

import outskirts
from outskirts.findings.methods import METHODS

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "error::RuntimeWarning")


def odd_table(random):
    count = int(random.choice([3, 12, 60, 150, 400]))
    steps = np.arange(count)

    def one_of(*choices):
        values = np.array(choices[random.integers(len(choices))], object)
        values[random.random(count) < random.choice([0, 0, 0.05, 0.6])] = None
        return values.tolist()

    seconds = [
        steps * 60,
        steps // 3 * 86_400,
        steps // (count - 1),
        random.integers(10**9, size=count),
    ]
    dates = [np.datetime64("2024-01-01T00:00:00") + own for own in seconds]
    return {
        "at": one_of(*(own.astype(str) for own in dates), steps * 1e-7, steps**3),
        "who": one_of(steps % 3, steps, 0 * steps, steps % 2 == 0, [f"u{n % 30}" for n in steps]),
        "x": one_of(
            random.lognormal(size=count),
            random.normal(size=count).cumsum(),
            random.choice([0, 1e150, -1e150, 1e-300, 5], count),
            1e15 + steps % 7,
        ),
        "z": one_of(
            random.normal(size=count), 1 + steps % 3, 0 * steps, random.random(count) * 1e140
        ),
        "note": one_of([f"ok then {n * 7919 % 97} {'ab' * (n % 9)}" for n in steps], ["a"] * count),
        "y": one_of(random.random(count) < 0.1, steps < 0, steps % 3 == 0),
    }


@pytest.mark.parametrize("seed", range(40))
def test_an_odd_table(seed, tmp_path):
    random = np.random.default_rng(seed)
    table = odd_table(random)
    options = {"entity": [None, "who"][seed % 2], "time": [None, "at"][seed // 2 % 2]}
    method = "detector" if seed % 5 else random.choice(list(METHODS))
    try:
        found = outskirts.scan(table, "y", method=method, **options)
    except ValueError as error:
        assert any(cause in str(error) for cause in ("cannot be the time", "rows", "vary")), error
        return
    found.summary()
    found.model.save(tmp_path / "model.osk")
    scores = found.model.outlier_score(table)
    assert np.isfinite(scores).all() and np.isfinite(found.scores).all()
    for model in (outskirts.load(tmp_path / "model.osk"), pickle.loads(pickle.dumps(found.model))):
        np.testing.assert_array_equal(model.outlier_score(table), scores)
    rows = [dict(zip(table, cells, strict=True)) for cells in zip(*table.values(), strict=True)]
    assert found.model.score_one(rows[-1]).score == found.model.outlier_score(rows[-1:])[0]
    assert all(str(reason) for own in found.model.explain(rows[:40], 40) for reason in own)
    found.model.observe_labels(table).drift(table)
