"""Names for the types that pass between the layers."""

import os
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]
PathLike: TypeAlias = str | os.PathLike[str]
# Called with a stage's name and the fraction done; returning False cancels the work.
Progress: TypeAlias = Callable[[str, float], object]
# As the core takes them: the number of threads, or 0 for all, and the callback.
Run: TypeAlias = tuple[int, Progress | None]
Seed: TypeAlias = "int | np.random.RandomState | np.random.Generator | None"
