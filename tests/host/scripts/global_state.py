"""Print the process-wide settings that importing and fitting change, and the packages loaded."""

import atexit
import ctypes
import gc
import locale
import logging
import os
import random
import signal
import sys
import warnings

import numpy as np
import numpy.random
import psutil


def settings():
    process = psutil.Process()
    return {
        "signals": [signal.getsignal(number) for number in signal.valid_signals()],
        "blocked signals": signal.pthread_sigmask(signal.SIG_BLOCK, []),
        "environment": dict(os.environ),
        "process": (os.getcwd(), process.cpu_affinity(), process.num_threads(), process.num_fds()),
        "locale": locale.setlocale(locale.LC_ALL),
        "warnings": list(warnings.filters),
        "logging": (logging.root.level, list(logging.root.handlers)),
        "random": (random.getstate(), np.random.get_state()[1].tobytes()),  # noqa: NPY002
        "numpy": (np.geterr(), np.get_printoptions()),
        "rounding": ctypes.CDLL(None).fegetround(),
        "subnormals": (np.array([5e-324]) * 2).tobytes(),
        "hooks": (sys.excepthook, sys.stdout, sys.stderr, list(sys.path), list(sys.meta_path)),
        "interpreter": (sys.getswitchinterval(), sys.getrecursionlimit(), gc.get_threshold()),
        "exit handlers": atexit._ncallbacks(),
    }


def packages():
    return {name.partition(".")[0] for name in sys.modules} - sys.stdlib_module_names


before, loaded = settings(), packages()

from outskirts._storage.registry import ESTIMATORS  # noqa: E402

X = np.random.default_rng(0).normal(size=(400, 3))
for kind in ESTIMATORS.values():
    if hasattr(kind, "fit"):
        kind(n_jobs=3).fit(X, np.where(X[:, 0] > 2, -1, 1))
print("changed:", [name for name, value in settings().items() if value != before[name]])
print("imported:", sorted(packages() - loaded))
