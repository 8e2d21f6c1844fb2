"""Names for the types that pass between the layers."""

import os
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Integers = NDArray[np.int64]
type Mask = NDArray[np.bool_]
type PathLike = str | os.PathLike[str]
# Called with a stage's name and the fraction done; returning False cancels the work.
type Progress = Callable[[str, float], object]
# As the core takes them: the number of threads, or 0 for all, and the callback.
type Run = tuple[int, Progress | None]
type Seed = int | np.random.RandomState | np.random.Generator | None
