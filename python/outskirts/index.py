"""A spatial index of points and boxes."""

import threading
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from outskirts import _core
from outskirts._base.arrays import as_floats
from outskirts._base.rules import check, whole
from outskirts._base.types import Floats, Integers
from outskirts._storage.models import Storable
from outskirts._storage.registry import estimator, require_fit

__all__ = ["BRTree"]


@estimator
class BRTree(Storable):
    """An R-tree with a Bloom filter in each node. Every answer is exact.

    Entries are numbered from 0 in the order given. Boxes include their borders, and columns go by
    position. A query of one row (1-D) returns the ascending numbers of its entries; a table of rows
    (2-D) returns a list with one such array for each row.

    Parameters
    ----------
    low : array, optional
        Points, or the lower corners of boxes, to load in bulk. By default the tree starts empty.
    high : array, optional
        The boxes' upper corners.
    bloom_bits : int, default=12
        Bits for each entry. 0 leaves the filters out.
    n_jobs : int, optional
        As in `outskirts.Detector`.

    Attributes
    ----------
    n_features_in_ : int
        The number of columns, or 0 before the first entry.

    Examples
    --------
    >>> from outskirts.index import BRTree
    >>> tree = BRTree([[0, 0], [1, 1], [5, 5]])
    >>> tree.range([0, 0], [2, 2]).tolist()
    [0, 1]
    """

    progress = None
    _tree: _core.index.BrTree | None

    def __init__(
        self, low: Any = None, high: Any = None, *, bloom_bits: int = 12, n_jobs: int | None = None
    ) -> None:
        self.bloom_bits, self.n_jobs = bloom_bits, n_jobs
        self._tree, self._lock = None, threading.Lock()
        self._check_parameters()
        if low is not None or high is not None:
            self.insert(low, high)

    def insert(self, low: Any, high: Any = None) -> Integers:
        """Add one point or box, or a table of them, and return their numbers."""
        low, high, _ = _corners(low, high)
        with self._lock:
            first = len(self)
            if self._tree is None:
                self._tree = _core.index.BrTree(low, high, self.bloom_bits, self._run())
            else:
                self._tree.insert(low, high, self._run())
        return np.arange(first, first + len(low))

    def point(self, point: Any) -> Any:
        """The entries that are exactly this point."""
        return self._find("equal", point, None)

    def range(self, low: Any, high: Any) -> Any:
        """The points inside the box and the boxes that touch it. A bound may be infinite."""
        return self._find("intersecting", low, high)

    def cover(self, low: Any, high: Any = None) -> Any:
        """The entries that contain the point, or the whole box."""
        return self._find("covering", low, high)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {"bloom_bits": self.bloom_bits, "n_jobs": self.n_jobs}

    @property
    def n_features_in_(self) -> int:
        return 0 if self._tree is None else self._tree.columns

    def __len__(self) -> int:
        return 0 if self._tree is None else self._tree.size

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            return super().__getstate__() | {"_tree": self._tree and self._tree.copy()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())

    def _find(self, relation: str, low: Any, high: Any) -> Any:
        low, high, is_single = _corners(low, high)
        with self._lock:
            tree = self._tree or _core.index.BrTree(low[:0], low[:0], 0, self._run())
            entries, counts, _ = getattr(tree, relation)(low, high, self._run())
        if is_single:
            return entries
        return [entries[begin:end] for begin, end in pairwise(accumulate(counts, initial=0))]

    def _check_parameters(self) -> None:
        check({"bloom_bits": whole(0, 64)}, bloom_bits=self.bloom_bits)

    def _check_loaded(self) -> None:
        require_fit(isinstance(self._tree, _core.index.BrTree | None))


def _corners(low: Any, high: Any) -> tuple[Floats, Floats, bool]:
    """Two tables of corners, and whether one row was given."""
    low = as_floats(low, "low")
    high = low if high is None else as_floats(high, "high")
    if low.ndim not in (1, 2) or high.shape != low.shape:
        raise ValueError(
            "Give a row of numbers or a table of rows, the same for low and high, not shapes "
            f"{low.shape} and {high.shape}."
        )
    return (low[None], high[None], True) if low.ndim == 1 else (low, high, False)
