"""Fitted values in the caller's own units."""

from typing import Any, NamedTuple

import numpy as np

from outskirts import _core
from outskirts._base.types import Floats


class Units(NamedTuple):
    """Converts fitted values from the columns that a model sees back to the given units."""

    centres: Any
    scales: Any

    @classmethod
    def of(cls, preparation: _core.features.Preparation) -> Units:
        scales = preparation.scales
        return cls(preparation.centres, scales) if scales.size else cls(0.0, 1.0)

    def location(self, values: Floats) -> Any:
        return self.centres + self.scales * values

    def covariance(self, matrices: Floats) -> Any:
        """In place, and a line at a time, since a wide table's matrix is large."""
        for at, scale in enumerate(self.scales if np.ndim(self.scales) else ()):
            matrices[..., at, :] *= scale * self.scales
        return matrices
