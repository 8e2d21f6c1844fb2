"""Every call that can take long, and how long each keeps Ctrl-C waiting.

    PYTHONPATH=tests python -m host.long_calls ROWS SECONDS [NAME ...]

runs each on that many rows of ten columns, for at most that long, and prints its longest wait.
"""

import copy
import gc
import signal
import sys
import time
from functools import cache, partial

import numpy as np

from estimators import FITTABLE, labelled_rows, output_of
from outskirts import Detector, core, likelihood, uncertain
from outskirts.index import BRTree

COLUMNS = 10


@cache
def small_model(kind):
    return kind().fit(*labelled_rows(300, COLUMNS))


def measured(X):
    return uncertain.UncertainArray(X, 0.1)


def _of_estimator(kind):
    name = kind.__name__
    yield f"{name}.fit", lambda X, y: partial(kind().fit, X, y)
    if name not in ("FDBSCAN", "ActiveRelief"):
        yield f"{name}.score", lambda X, y: partial(output_of, small_model(kind), X)
    if hasattr(kind, "partial_fit"):
        yield f"{name}.update", lambda X, y: partial(copy.copy(small_model(kind)).partial_fit, X)


def _fit_measured(kind, X, y):
    return partial(kind().fit, measured(X), y)


# Each takes rows and labels, and gives a call without arguments.
CALLS = dict(pair for kind in FITTABLE for pair in _of_estimator(kind)) | {
    "Detector.explain": lambda X, y: partial(small_model(Detector).explain, X),
    "Detector.member_scores": lambda X, y: partial(small_model(Detector).member_scores, X),
    "BRTree": lambda X, y: partial(BRTree, X),
    "BRTree.insert": lambda X, y: partial(BRTree(X[:9]).insert, X),
    "BRTree.cover": lambda X, y: partial(BRTree(X[:9999]).cover, X),
    "core.solve_dual": lambda X, y: partial(core.solve_dual, X, 0, 10 / len(X)),
    "core.kernel_sums": lambda X, y: partial(core.kernel_sums, X, y, X),
    "core.neighbors": lambda X, y: partial(core.neighbors, X, 5),
    "core.local_outlier_factor": lambda X, y: partial(core.local_outlier_factor, X),
    "core.likelihoods": lambda X, y: partial(core.likelihoods, X, y),
    "core.one_pass": lambda X, y: partial(core.one_pass, X),
    "likelihood.forest": lambda X, y: partial(likelihood.forest, X, y),
    "likelihood.kernel_kmeans": lambda X, y: partial(likelihood.kernel_kmeans, X, y),
    "uncertain.DensityOutliers": partial(_fit_measured, uncertain.DensityOutliers),
    "uncertain.FDBSCAN": partial(_fit_measured, uncertain.FDBSCAN),
    "uncertain.TSVC": partial(_fit_measured, uncertain.TSVC),
    "uncertain.range_query": lambda X, y: partial(uncertain.range_query, measured(X), -1, 1),
    "uncertain.join": lambda X, y: partial(uncertain.join, measured(X), None, 0.5),
    "uncertain.frequent_itemsets": lambda X, y: partial(
        uncertain.frequent_itemsets, [dict.fromkeys(range(17), 1.0)] * (len(X) // 200), 1
    ),
}


def longest_wait(call, seconds):
    """Signal the call throughout, and raise KeyboardInterrupt in it after `seconds`.

    Gives the longest time between chances to handle a signal, the unwinding included, and the line
    where that ended. It counts this thread's CPU time, which other programs cannot lengthen.
    """
    waits, last, deadline = [], time.thread_time(), time.monotonic() + seconds

    def note(place):
        nonlocal last
        before, last = last, time.thread_time()
        waits.append((last - before, place))

    def handle(_, frame):
        nonlocal deadline
        if frame.f_code in (note.__code__, handle.__code__):
            return
        note(f"{frame.f_code.co_filename}:{frame.f_lineno}")
        if time.monotonic() > deadline:
            deadline = np.inf
            raise KeyboardInterrupt

    gc.disable()  # its pauses are not the call's, and its callbacks swallow exceptions
    previous = signal.signal(signal.SIGALRM, handle)
    signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
    try:
        call()
        deadline = np.inf
    except KeyboardInterrupt:
        pass
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
        note("the end")
        gc.enable()
    return max(waits)


if __name__ == "__main__":
    X, y = labelled_rows(int(sys.argv[1]), COLUMNS)
    for name in sys.argv[3:] or CALLS:
        wait, place = longest_wait(CALLS[name](X, y), float(sys.argv[2]))
        print(f"{name:28} {wait:5.2f} s  {place.rpartition('outskirts/')[2]}", flush=True)
