"""Fit every estimator in worker processes, once this one has used threads and while it still is."""

import multiprocessing
import sys
import threading
import warnings

import joblib
import numpy as np

from estimators import FITTABLE, labelled_rows, output_of
from outskirts import core

X, y = labelled_rows(400)


def fit_and_score(model):
    return output_of(model, X), output_of(type(model)(n_jobs=3).fit(X, y), X)


def keep_busy(done):
    while not done.wait(0.01):
        core.kernel_sums(X, y, np.tile(X, (50, 1)), n_jobs=3)


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "This process .* is multi-threaded")
    models, done = [kind(n_jobs=3).fit(X, y) for kind in FITTABLE], threading.Event()
    threading.Thread(target=keep_busy, args=[done], daemon=True).start()
    if sys.argv[1] == "joblib":
        results = joblib.Parallel(2)(map(joblib.delayed(fit_and_score), models))
    else:
        with multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:
            results = pool.map(fit_and_score, models)
    done.set()
    pairs = zip(models, results, strict=True)
    print(sum(np.array_equal([output_of(m, X)] * 2, found) for m, found in pairs), "agree")
