"""Child processes for tests. No wait on one can last for ever."""

import signal
import subprocess
import sys
import threading
from contextlib import contextmanager

COMMAND = [sys.executable, "-m", "outskirts"]
SECONDS = 300


def run(command, **options):
    return subprocess.run(command, timeout=SECONDS, **{"capture_output": True} | options)


@contextmanager
def running(command, **options):
    """A child that is killed when the block ends or its time is up, which ends any read from it."""
    # A child inherits a signal that is ignored, as SIGINT is in a background job.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        process = subprocess.Popen(command, **options)
    finally:
        signal.signal(signal.SIGINT, earlier)
    watchdog = threading.Timer(SECONDS, process.kill)
    watchdog.start()
    with process:
        try:
            yield process
        finally:
            watchdog.cancel()
            process.kill()
