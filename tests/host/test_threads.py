import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from estimators import FITTABLE, STREAMING, each, labelled_rows, output_of
from outskirts import core, uncertain
from outskirts.cluster import OnePass
from outskirts.index import BRTree

X, y = labelled_rows(400)
BATCHES = np.array_split(labelled_rows(300, seed=1)[0], 12)


def read_while_writing(read, write):
    """What eight threads read, each at least twice, while a ninth wrote."""
    start = threading.Barrier(9)

    def reader():
        start.wait()
        found = [read()]
        while not writing.done():
            found.append(read())
        return [*found, read()]

    with ThreadPoolExecutor(9) as pool:
        writing = pool.submit(lambda: (start.wait(), write()))
        readers = [pool.submit(reader) for _ in range(8)]
    writing.result()
    return [found for each_reader in readers for found in each_reader.result()]


@each(FITTABLE)
def test_eight_threads_score_one_model_while_a_stream_learns(kind):
    model, stream = kind(n_jobs=2).fit(X, y), STREAMING[0]().fit(X)
    expected = output_of(model, X[:60])
    for found in read_while_writing(
        lambda: output_of(model, X[:60]), lambda: list(map(stream.partial_fit, BATCHES[:2]))
    ):
        np.testing.assert_array_equal(found, expected)


@each([*STREAMING, OnePass])
def test_threads_see_a_streaming_model_before_or_after_an_update_and_never_between(kind):
    alone, shared = kind().fit(X), kind().fit(X)
    stages = [output_of(alone, X).tobytes()]
    stages += [output_of(alone.partial_fit(batch), X).tobytes() for batch in BATCHES]
    seen = read_while_writing(
        lambda: output_of(shared, X).tobytes(), lambda: list(map(shared.partial_fit, BATCHES))
    )
    assert set(seen) <= set(stages)
    assert seen[-1] == stages[-1]


@each([*STREAMING, OnePass])
def test_updates_from_many_threads_are_all_kept(kind):
    alone, shared = kind().fit(X), kind().fit(X)
    for _ in range(16):
        alone.partial_fit(BATCHES[0])
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(shared.partial_fit, [BATCHES[0]] * 16))
    np.testing.assert_array_equal(output_of(shared, X), output_of(alone, X))


def test_queries_see_whole_insertions():
    tree, everywhere = BRTree(X), np.full(4, np.inf)
    sizes = read_while_writing(
        lambda: len(tree.range(-everywhere, everywhere)), lambda: list(map(tree.insert, BATCHES))
    )
    assert set(sizes) <= set(range(400, 701, 25))


@each(FITTABLE)
def test_the_whole_fitted_state_is_the_same_for_any_thread_count(kind):
    rows, labels = labelled_rows(2500, 5)

    def state(n_jobs):
        model = kind(n_jobs=n_jobs).fit(rows, labels)
        return pickle.dumps(model.set_params(n_jobs=None))

    assert state(1) == state(7)


@pytest.mark.parametrize(
    "call",
    [
        lambda X, y, n_jobs: core.solve_dual(X, 0, 0.005, n_jobs=n_jobs),
        lambda X, y, n_jobs: core.kernel_sums(X, y, X, n_jobs=n_jobs),
        lambda X, y, n_jobs: core.neighbors(X.round(), 5, n_jobs=n_jobs),
        lambda X, y, n_jobs: core.likelihoods(X, y, "kernel_kmeans", n_jobs=n_jobs),
        lambda X, y, n_jobs: core.likelihoods(X, y, "kernel_lof", n_jobs=n_jobs),
        lambda X, y, n_jobs: BRTree(X - 1, X + 1, n_jobs=n_jobs).cover(X),
        lambda X, y, n_jobs: uncertain.join(
            uncertain.UncertainArray(X, 0.1), None, 0.6, n_jobs=n_jobs
        ),
    ],
)
def test_functions_give_the_same_for_any_thread_count(call):
    rows = labelled_rows(2500, 5)
    assert pickle.dumps(call(*rows, 1)) == pickle.dumps(call(*rows, 7))


@each([kind for kind in FITTABLE if kind.__name__ not in ("FDBSCAN", "TSVC")])
def test_a_refit_in_the_middle_of_a_call_does_not_reach_it(kind):
    def table(kinds):
        return {"kind": np.resize(kinds, 400), "x": X[:, 0] + 9 * (np.resize(kinds, 400) == "z")}

    class Refitting(dict):
        """Rows whose reading gives another thread its turn."""

        def items(self):
            model.fit(table(["a", "m", "z"]), y)
            return super().items()

    model, rows = kind().fit(table(["m", "z"]), y), table(["z", "m"])
    expected = output_of(model, rows)
    np.testing.assert_array_equal(output_of(model, Refitting(rows)), expected)
