"""Running one task per partition on Dask."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from outskirts._base.extras import needs_extra
from outskirts._base.native import tell
from outskirts._base.types import Progress

with needs_extra("dask", "Working on a cluster"):
    import dask

    import distributed

CONNECT_SECONDS = 10


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Makes the cluster at `address` the current one."""
    if not address:  # Dask would start a cluster of its own
        raise ValueError("The scheduler's address is empty. Write it as tcp://HOST:PORT.")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise ConnectionError(
            f"No Dask scheduler answers at {address} ({error}). Give the address that "
            "`dask scheduler` prints, as tcp://HOST:PORT."
        ) from error
    with client:
        if not client.nthreads():
            warnings.warn("The cluster has no worker yet; waiting for one.", stacklevel=3)
        yield


def shared(model: Any) -> Any:
    return shared_value(model._snapshot().set_params(n_jobs=1, progress=None))


def shared_value(value: Any) -> Any:
    """As one task, which workers fetch once and the scheduler can always run again."""
    return dask.delayed(value, traverse=False)


def run_each[Result](
    task: Callable[..., Result], calls: Sequence[Any], stage: str, progress: Progress | None
) -> list[Result]:
    """`task(*arguments)` for each of `calls`, in their order. A failure cancels the rest."""
    try:
        client = distributed.get_client()
    except ValueError:
        raise ValueError("There is no Dask client. Start one with distributed.Client().") from None
    with warnings.catch_warnings():
        # Dask's advice is to scatter the model, but scattered data dies with its worker.
        warnings.filterwarnings("ignore", "Sending large graph")
        futures = client.compute([dask.delayed(task)(*arguments) for arguments in calls])
    try:
        tell(progress, stage, 0.0)
        for done, _ in enumerate(distributed.as_completed(futures, with_results=True), 1):
            tell(progress, stage, done / len(futures))
        results: list[Result] = client.gather(futures)
        return results
    except distributed.KilledWorker as error:
        raise ChildProcessError(
            "Every worker that took one of the partitions died, probably for lack of memory. "
            "Use smaller partitions, or give the workers more memory."
        ) from error
    except (distributed.CancelledError, distributed.comm.CommClosedError) as error:
        raise ConnectionError(f"The cluster dropped the work: {error}") from error
    except RuntimeError as error:
        if "deserializ" not in str(error):
            raise
        raise ConnectionError(
            "The scheduler cannot read the work. Install the same outskirts and Dask on the "
            "scheduler and on every worker."
        ) from error
    finally:
        if client.status == "running":
            client.cancel(futures)
