"""Streams through spikes, bursts and lasting changes."""

import io
import sys

import numpy as np
import pytest

import outskirts
from estimators import STREAMING, each
from outskirts.cli import main

ADAPTING = [outskirts.GaussianMixture, outskirts.CBOD]


def calm_rows(rng, count=7000):
    return rng.normal(size=(count, 4)) + rng.normal(size=(count, 1))


def alarms_in(kind, X):
    model, alarms = kind(false_alarm_rate=0.01).fit(X[:500]), [np.zeros(500, bool)]
    for batch in np.split(X[500:], len(X[500:]) // 100):
        alarms.append(model.predict(batch) == -1)
        model.partial_fit(batch)
    return np.concatenate(alarms)


@each(STREAMING)
@pytest.mark.parametrize(("length", "size"), [(3, 1000), (200, 30), (900, 1000)])
def test_a_burst_is_marked_and_leaves_no_trace(kind, length, size, rng):
    X, probes = calm_rows(rng), np.arange(2000, 7000, 400)
    X[1000 : 1000 + length, 0] += size
    X[probes, 1] += 12
    alarms = alarms_in(kind, X)
    assert alarms[1000 : 1000 + length].all()
    assert alarms[probes].all()
    assert np.delete(alarms, probes)[1000 + length :].mean() < 0.02


@each(ADAPTING)
def test_a_burst_so_long_that_it_was_learnt_is_soon_over(kind, rng):
    X, probes = calm_rows(rng), np.arange(3500, 7000, 400)
    X[1000:2500, 0] += 30
    X[probes, 1] += 12
    assert alarms_in(kind, X)[probes].all()


@each(ADAPTING)
@pytest.mark.parametrize("change", [lambda X: X + 5 * np.eye(4)[0], lambda X: 3 * X])
def test_a_change_that_lasts_becomes_normal(kind, change, rng):
    X = calm_rows(rng)
    X[1000:] = change(X[1000:])
    alarms = alarms_in(kind, X)
    assert alarms[1000:1100].mean() > 0.2
    assert alarms[4000:].mean() < 0.03


def test_the_command_says_when_alarms_run_high(rng, monkeypatch, capsys):
    X = calm_rows(rng, 3000)
    X[2000:2300, 2] += 30
    lines = "\n".join(["a,b,c,d", *(",".join(map(str, row)) for row in X)])
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(lines.encode())))
    assert main(["stream", "--no-reasons"]) == 0
    said = capsys.readouterr().err
    assert said.count("far above the rate asked") == 1
    assert 'Moved: "c"' in said
