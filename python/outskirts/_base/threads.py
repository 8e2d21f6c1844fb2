"""Threads for steps that spend most of their time in Arrow or the core, which release the GIL."""

import concurrent.futures
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from typing import Any

from outskirts._base.native import build_info
from outskirts._base.types import Run

# One thread makes the items, and cannot keep more busy.
_MOST_THREADS = 4
# With fewer rows, a step on one column is over before a thread has started.
_ROWS_WORTH_A_THREAD = 50_000


def lanes_for(threads: int) -> tuple[int, int]:
    """How many steps `mapped` runs at once, and the threads that leaves for each. 0 means all."""
    threads = threads or build_info()["threads"]
    return (lanes := min(threads, _MOST_THREADS)), threads // lanes


def mapped(work: Callable[[Any], Any], items: Iterable[Any], threads: int) -> Iterator[Any]:
    """`map`, which takes a few items ahead unless `threads` is 1."""
    if threads == 1 or (lanes := lanes_for(threads)[0]) == 1:
        yield from map(work, items)
        return
    pending: deque[Future[Any]] = deque()
    rest = iter(items)
    with _pool(lanes) as start:
        while True:
            try:
                item = next(rest)
            except StopIteration:
                break
            except Exception:  # as with `map`, the earlier items come first
                yield from (future.result() for future in pending)
                raise
            pending.append(start(work, item))
            if len(pending) > lanes:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def for_columns(work: Callable[[Any], Any], items: Iterable[Any], n_rows: int, run: Run) -> Any:
    """`mapped`, for steps that each read a column."""
    return mapped(work, items, run[0] if n_rows >= _ROWS_WORTH_A_THREAD else 1)


@contextmanager
def _pool(lanes: int) -> Iterator[Callable[..., Future[Any]]]:
    """Its threads last for all the items, since Arrow is slow to reuse an ended thread's memory."""
    pools: list[Executor] = []

    def start(work: Callable[[Any], Any], item: Any) -> Future[Any]:
        # Python refuses when the system has no more threads, or the host's main thread has ended.
        with suppress(RuntimeError):
            if not pools:
                pools.append(concurrent.futures.ThreadPoolExecutor(lanes))
            return pools[0].submit(work, item)
        (done := Future[Any]()).set_result(work(item))
        return done

    try:
        yield start
    finally:
        for pool in pools:
            pool.shutdown(wait=sys.exception() is None, cancel_futures=True)
