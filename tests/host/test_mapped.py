import threading
import time

import pytest

from outskirts._base.threads import mapped, mapped_in_core, meanwhile


@pytest.mark.parametrize("threads", [1, 3])
def test_results_keep_their_order_and_no_thread_is_left(threads):
    def work(item):
        time.sleep(0.002 * (item % 3))
        return item * item

    before = set(threading.enumerate())
    assert list(mapped(work, range(20), threads)) == [item * item for item in range(20)]
    assert set(threading.enumerate()) <= before


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("fails", ["work", "items"])
def test_the_results_before_a_failure_still_come(threads, fails):
    def items():
        yield from (4, 2, 1)
        yield 0 if fails == "work" else 1 // 0

    found = []
    with pytest.raises(ZeroDivisionError):
        found.extend(mapped(lambda item: 4 // item, items(), threads))
    assert found == [1, 2, 4]


def test_only_a_few_items_are_taken_ahead():
    items = iter(range(1000))
    next(mapped(abs, items, 3))
    assert next(items) <= 5


@pytest.mark.parametrize("allowed", [0, 1])
def test_each_item_runs_once_when_the_system_has_no_more_threads(allowed, monkeypatch):
    start, left, done = threading.Thread.start, [allowed], []

    def scarce(thread):
        left[0] -= 1
        if left[0] < 0:
            raise RuntimeError("can't start new thread")
        start(thread)

    def work(item):
        time.sleep(0.002)
        done.append(item)
        return item

    monkeypatch.setattr(threading.Thread, "start", scarce)
    assert list(mapped(work, range(12), 3)) == sorted(done) == list(range(12))


def test_steps_on_threads_are_told_to_stop_once_nobody_waits():
    steps = mapped_in_core(lambda _, run: run[1], range(9), 3, (1, None))
    goes_on = next(steps)
    assert goes_on("stage", 0)
    steps.close()
    assert not goes_on("stage", 0)


def test_work_beside_a_block_stops_if_the_block_fails_and_raises_its_own_errors():
    started, stopped = threading.Event(), threading.Event()

    def work(goes_on):
        started.set()
        while goes_on("stage", 0):
            time.sleep(0.001)
        stopped.set()

    with pytest.raises(KeyError), meanwhile(work):
        raise KeyError(started.wait(30))
    assert stopped.wait(30)
    with pytest.raises(ZeroDivisionError), meanwhile(lambda _: 1 / 0):
        pass
