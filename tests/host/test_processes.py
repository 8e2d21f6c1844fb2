import multiprocessing
import os
import platform
import sys

import pytest

import children
from estimators import FITTABLE

on_linux = pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="reads glibc's counters")
unsanitized = pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="ASan replaces malloc")


# Once joblib is imported, the list holds its own methods too, which a Pool cannot use.
START_METHODS = {"fork", "forkserver", "spawn"} & {*multiprocessing.get_all_start_methods()}


@pytest.mark.parametrize("method", [*sorted(START_METHODS), "joblib"])
def test_workers_fit_and_score_as_their_parent_does(method, run_script):
    assert run_script("workers", method) == f"{len(FITTABLE)} agree\n"


@pytest.mark.parametrize("callback", ["none", "python"])
def test_the_interpreter_exits_while_daemon_threads_are_in_the_core(callback, run_script):
    assert run_script("daemons", callback) == "leaving\nstill finalising\n"


@on_linux
@unsanitized
def test_running_out_of_memory_raises_memory_error_and_harms_nothing(run_script):
    assert run_script("out_of_memory").split() == [kind.__name__ for kind in FITTABLE]


@on_linux
@unsanitized
def test_ten_thousand_fits_leak_nothing(run_script):
    assert run_script("leaks", 10_000) == "nothing grew\n"


@on_linux
@unsanitized
def test_a_leak_would_be_caught(run_script):
    assert "bytes" in run_script("leaks", 600, "leak")


@on_linux
def test_importing_and_fitting_change_no_global_state(run_script):
    assert run_script("global_state") == "changed: []\nimported: ['outskirts']\n"


def test_a_thread_limit_set_for_child_processes_does_not_bind_the_host():
    code = (
        "import os, outskirts; before = outskirts.build_info()['threads'];"
        "os.environ['OMP_NUM_THREADS'] = '1'; print(before, outskirts.build_info()['threads'])"
    )
    for limit, expected in [("999", None), ("1", [b"1", b"1"])]:
        environment = os.environ | {"OMP_NUM_THREADS": limit}
        counts = children.run([sys.executable, "-c", code], env=environment).stdout.split()
        assert counts == (expected or counts[:1] * 2)
