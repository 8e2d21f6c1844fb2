"""Fit under ever looser limits on address space, so that each runs out at a later allocation.

Prints each estimator that ran out at least once, and that scored as before whenever it did.
"""

import ctypes
import resource

import numpy as np
import psutil

from estimators import FITTABLE, labelled_rows, output_of

# Without these, glibc would serve the fit from address space that it reserved earlier.
M_MMAP_THRESHOLD, M_ARENA_MAX = -3, -8
libc = ctypes.CDLL(None)
libc.mallopt(M_MMAP_THRESHOLD, 4096), libc.mallopt(M_ARENA_MAX, 1)
UNLIMITED = resource.getrlimit(resource.RLIMIT_AS)


def fill_holes_in_the_heap():
    """A small fit could otherwise live in what earlier ones freed, and never run out."""
    libc.malloc.restype = ctypes.c_void_p
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms, UNLIMITED[1]))
    while libc.malloc(16_384):
        pass
    resource.setrlimit(resource.RLIMIT_AS, UNLIMITED)


def runs_out(model, spare):
    libc.malloc_trim(0)
    resource.setrlimit(
        resource.RLIMIT_AS, (psutil.Process().memory_info().vms + spare, UNLIMITED[1])
    )
    try:
        model.fit(*large)
    except MemoryError:
        return True
    finally:
        resource.setrlimit(resource.RLIMIT_AS, UNLIMITED)
    return False


(X, y), large = labelled_rows(150), labelled_rows(5000, 8)
for kind in FITTABLE:
    model, spare, failures = kind(n_jobs=3).fit(X, y), 20_000, 0
    expected = output_of(model, X)
    fill_holes_in_the_heap()
    while runs_out(model, spare):
        np.testing.assert_array_equal(output_of(model, X), expected)
        spare, failures = spare * 3 // 2, failures + 1
    if failures:
        print(kind.__name__)
