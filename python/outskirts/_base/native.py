"""Settings on their way into the compiled core."""

import os
from typing import Any

import numpy as np

from outskirts import _core
from outskirts._base.types import Floats, Integers, Progress, Run, Seed

UNWEIGHTED: Floats = np.empty(0)
NO_ROWS: Integers = np.empty(0, np.int64)
ONE_THREAD: Run = (1, None)
MOST_THREADS = 1024


def build_info() -> dict[str, Any]:
    """How the compiled core runs on this machine.

    Returns
    -------
    dict
        The instruction set in use (`simd`), those supported, the default threads and the compiler.

    Examples
    --------
    >>> import outskirts
    >>> outskirts.build_info()["threads"] >= 1
    True
    """
    return _core.build_info()


def run_with(n_jobs: int | None, progress: Progress | None = None) -> Run:
    """As in scikit-learn, -1 is every available thread and -2 all but one; here so is None."""
    if n_jobs is None:
        return 0, progress
    if not isinstance(n_jobs, int | np.integer) or n_jobs == 0:
        raise ValueError(f"n_jobs must be None or a whole number other than 0, not {n_jobs!r}.")
    threads = n_jobs if n_jobs > 0 else build_info()["threads"] + 1 + n_jobs
    return min(max(int(threads), 1), MOST_THREADS), progress


def tell(progress: Progress | None, stage: str, fraction: float) -> None:
    """Report a stage of work in Python, as the core reports its own."""
    if progress is not None and progress(stage, fraction) is False:
        raise _core.Cancelled("The progress callback returned False.")


def seed_from(random_state: Seed) -> int:
    if random_state is None:
        return int.from_bytes(os.urandom(8))
    if isinstance(random_state, int | np.integer):
        return int(random_state) % 2**64
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(8))
    raise ValueError(
        f"random_state must be a whole number, a NumPy generator or None, not {random_state!r}."
    )


def restore_model(kind: Any, state: dict[str, Any]) -> Any:
    """How pickle rebuilds a compiled model."""
    return kind.from_state(state)
