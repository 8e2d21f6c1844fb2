"""Threads for steps that spend most of their time in Arrow or the core, which release the GIL."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from threading import Event
from typing import TYPE_CHECKING, Any

from outskirts._base.native import build_info
from outskirts._base.types import Progress, Run

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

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


def mapped_in_core(
    work: Callable[[Any, Run], Any], items: Iterable[Any], threads: int, alone: Run
) -> Iterator[Any]:
    """`mapped`, for long steps. Each gets a run that stops it once nobody waits for it.

    With one thread, each gets the run `alone`.
    """
    with _stopping() as goes_on:
        run = alone if threads == 1 else (lanes_for(threads)[1], goes_on)
        yield from mapped(lambda item: work(item, run), items, threads)


@contextmanager
def meanwhile(work: Callable[[Progress], object]) -> Iterator[None]:
    """Runs `work` beside the block. Its argument is a callback that stops it if the block fails."""
    with _pool(1) as start, _stopping() as goes_on:
        future = start(work, goes_on)
        yield
        future.result()


@contextmanager
def _stopping() -> Iterator[Progress]:
    """For threads, which no signal reaches."""
    is_over = Event()
    try:
        yield lambda *_: not is_over.is_set()
    finally:
        is_over.set()


@contextmanager
def _pool(lanes: int) -> Iterator[Callable[..., Future[Any]]]:
    """Its threads last for all the items, since Arrow is slow to reuse an ended thread's memory."""
    from concurrent import futures  # slow to load, and a service that scores rows needs none

    pools: list[Executor] = []

    def start(work: Callable[[Any], Any], item: Any) -> Future[Any]:
        job = [(future := futures.Future[Any](), work, item)]
        try:
            if not pools:
                pools.append(futures.ThreadPoolExecutor(lanes))
            pools[0].submit(_do_once, job)
        except RuntimeError:
            # The system has no more threads, or the host's main thread has ended. The job may be
            # in the pool's queue all the same.
            _do_once(job)
        return future

    try:
        yield start
    finally:
        for pool in pools:
            pool.shutdown(wait=sys.exception() is None, cancel_futures=True)


def _do_once(job: list[tuple[Future[Any], Callable[[Any], Any], Any]]) -> None:
    try:
        future, work, item = job.pop()
    except IndexError:
        return
    try:
        future.set_result(work(item))
    except BaseException as error:
        future.set_exception(error)
