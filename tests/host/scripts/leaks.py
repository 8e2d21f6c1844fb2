"""Fit, score, pickle, fail and cancel many times, and print what grew.

The estimators share the time equally, so the quick ones take most of the cycles.
"""

import contextlib
import ctypes
import gc
import pickle
import sys
import time
import warnings

import psutil

import outskirts
from estimators import FITTABLE, labelled_rows, output_of


class HeapCounts(ctypes.Structure):
    """glibc's mallinfo."""

    _fields_ = (
        *[(name, ctypes.c_int) for name in ("arena", "ordblks", "smblks", "hblks", "hblkhd")],
        *[(name, ctypes.c_int) for name in ("usmblks", "fsmblks", "uordblks", "fordblks", "keep")],
    )


libc = ctypes.CDLL(None)
libc.mallinfo.restype = HeapCounts
X, y = labelled_rows(40, 2)


def carry_on(stage, fraction):
    return True


def cycle(kind):
    model = kind(progress=carry_on).fit(X, y)
    output_of(pickle.loads(pickle.dumps(model)), X)
    with contextlib.suppress(ValueError):
        model.fit(X * float("inf"), y)
    with contextlib.suppress(outskirts.Cancelled):
        kind(progress=lambda *_: False).fit(X, y)
    if "leak" in sys.argv:
        libc.malloc(200)


def repeat(cycles):
    spent = dict.fromkeys(FITTABLE, 0.0)
    for _ in range(cycles):
        kind, start = min(spent, key=spent.get), time.process_time()
        cycle(kind)
        spent[kind] += time.process_time() - start


def counts():
    gc.collect()
    sys._clear_type_cache()
    heap, process = libc.mallinfo(), psutil.Process()
    return {
        "bytes": heap.uordblks + heap.hblkhd,
        "objects": sys.getallocatedblocks(),
        "references": sum(map(sys.getrefcount, (X, y, carry_on))),
        "files": process.num_fds(),
        "threads": process.num_threads(),
    }


warnings.simplefilter("ignore")
repeat(500)
before = counts()
repeat(int(sys.argv[1]))
# Free lists and caches settle, by less than a leak of eight bytes in each cycle.
slack = {"bytes": 64_000, "objects": 100}
growth = {name: count - before[name] for name, count in counts().items()}
print({name: by for name, by in growth.items() if by > slack.get(name, 0)} or "nothing grew")
