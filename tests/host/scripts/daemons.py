"""Exit with a daemon thread in each estimator's fit, slowly enough for them to wake meanwhile."""

import os
import sys
import threading
import time
import warnings

from estimators import FITTABLE, labelled_rows


class SlowExit:
    def __del__(self, sleep=time.sleep, write=os.write, is_finalizing=sys.is_finalizing):
        sleep(0.6)
        if is_finalizing():
            write(1, b"still finalising\n")


def fit_forever(kind, rows, started):
    model = kind(n_jobs=2, progress=(lambda *_: time.sleep(0.01)) if HAS_CALLBACK else None)
    started.wait()
    while True:
        model.fit(*rows)


HAS_CALLBACK = sys.argv[1] == "python"
warnings.simplefilter("ignore")
started, rows = threading.Barrier(len(FITTABLE) + 1), labelled_rows(20_000, 6)
for kind in FITTABLE:
    threading.Thread(target=fit_forever, args=[kind, rows, started], daemon=True).start()
started.wait()
time.sleep(0.4)
print("leaving", flush=True)
# The threads keep this module's globals alive, but not an entry of sys.modules.
sys.modules["slow_exit"] = SlowExit()
