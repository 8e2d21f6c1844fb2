import threading
import time

import pytest

from outskirts._base.threads import mapped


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
