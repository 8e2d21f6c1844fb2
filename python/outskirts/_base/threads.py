"""Threads for short steps in Arrow, which releases the GIL as the core does."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from threading import Thread
from typing import Any

from outskirts._base.native import build_info

# One thread makes the items, and cannot keep more busy.
_MOST_THREADS = 4


def mapped(work: Callable[[Any], Any], items: Iterable[Any], threads: int) -> Iterator[Any]:
    """`map`, which takes a few items ahead unless `threads` is 1. As in a `Run`, 0 means all."""
    if (threads := min(threads or build_info()["threads"], _MOST_THREADS)) == 1:
        yield from map(work, items)
        return
    pending: deque[Future[Any]] = deque()
    for item in items:
        pending.append(_started(work, item))
        if len(pending) > threads:
            yield pending.popleft().result()
    yield from (future.result() for future in pending)


def _started(work: Callable[[Any], Any], item: Any) -> Future[Any]:
    """Not in a ThreadPoolExecutor, which refuses work once the host's main thread has ended."""
    future: Future[Any] = Future()

    def run() -> None:
        try:
            future.set_result(work(item))
        except Exception as error:
            future.set_exception(error)

    try:
        Thread(target=run).start()
    except RuntimeError:  # the system has no more threads to give
        run()
    return future
