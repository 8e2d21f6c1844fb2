"""Ctrl-C and progress callbacks stop a call, and leave the estimator as it was."""

import itertools
import os
import pickle
import signal
import sys
import threading
import time

import numpy as np
import pytest

import outskirts
from estimators import FITTABLE, each, labelled_rows, output_of
from host.long_calls import CALLS, COLUMNS, longest_wait
from outskirts.index import BRTree

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")


@pytest.fixture(scope="module")
def many_rows():
    return labelled_rows(500_000, COLUMNS)


def changes_to(model):
    X, y = labelled_rows(150, 4, seed=1)
    yield lambda: model.fit(X + 1, y)
    if hasattr(model, "partial_fit"):
        yield lambda: model.partial_fit(X + 2)


def fitted_state(model):
    return pickle.dumps({k: v for k, v in model.__getstate__().items() if k != "progress"})


@pytest.mark.parametrize("name", CALLS)
def test_no_call_keeps_ctrl_c_waiting(name, many_rows):
    wait, place = longest_wait(CALLS[name](*many_rows), 0.25)
    assert wait < 0.3, place


def test_a_loop_that_never_polls_would_be_caught():
    start = time.thread_time()
    wait, _ = longest_wait(lambda: sum(range(20_000_000)), 0.01)
    assert wait > 0.8 * (time.thread_time() - start)


def test_a_real_sigint_stops_a_fit_and_all_its_threads(many_rows):
    model = outskirts.KernelLOF(n_jobs=3).fit(*labelled_rows())
    before = fitted_state(model)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            model.fit(many_rows[0])
    finally:
        signal.signal(signal.SIGINT, previous)
    used = time.process_time()
    time.sleep(0.2)
    assert time.process_time() - used < 0.1
    assert fitted_state(model) == before


@each(FITTABLE)
def test_an_interrupt_in_any_step_leaves_the_estimator_as_it_was(kind):
    model = kind().fit(*labelled_rows(150, 3))

    def interrupt(frame, event, function):
        in_core = event == "c_return" and (function.__module__ or "").startswith("outskirts._core")
        if in_core and next(steps) == stop:
            raise KeyboardInterrupt

    for change in changes_to(model):
        before = fitted_state(model)
        for stop in itertools.count():  # noqa: B007
            steps = itertools.count()
            sys.setprofile(interrupt)
            try:
                change()
                break
            except KeyboardInterrupt:
                assert fitted_state(model) == before
            finally:
                sys.setprofile(None)
        assert stop > 0
        assert fitted_state(model) != before


@each(FITTABLE)
def test_a_callback_cancels_at_any_stage_by_returning_false(kind):
    X, y = labelled_rows(150, 3)
    model = kind().fit(X, y)
    before, expected = fitted_state(model), output_of(model, X)
    reports = []
    kind(progress=lambda *report: reports.append(report)).fit(X + 1, y)
    assert all(isinstance(stage, str) and 0 <= fraction <= 1 for stage, fraction in reports)
    # Reports between the stages depend on the clock, and may not come again.
    borders = [(stage, end) for stage, fraction in reports if fraction == 1 for end in (0, 1)]
    assert borders

    for border in set(borders):
        model.progress = lambda *report, border=border: report != border
        with pytest.raises(outskirts.Cancelled):
            model.fit(X + 1, y)
        assert fitted_state(model) == before
    model.progress = None
    np.testing.assert_array_equal(output_of(model, X), expected)


@each(FITTABLE)
def test_a_callbacks_own_exception_comes_out_of_fit(kind):
    model = kind(progress=lambda stage, fraction: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        model.fit(*labelled_rows(150, 3))
    assert not model.__sklearn_is_fitted__()


@pytest.mark.parametrize("size", [100, 260_000], ids=["repacking", "row by row"])
def test_an_interrupted_insertion_leaves_the_tree_as_it_was(many_rows, size):
    X = many_rows[0]
    tree = BRTree(X[:size])
    longest_wait(lambda: tree.insert(X[size:]), 0.02)
    everywhere = np.full(COLUMNS, np.inf)
    assert tree.range(-everywhere, everywhere).tolist() == list(range(size))
