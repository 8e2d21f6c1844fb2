"""The stage of a pipeline that scores values together with their errors."""

from typing import cast

import numpy as np

from outskirts import _core
from outskirts._base.types import Floats, Integers, Run
from outskirts._storage.registry import record, require_fit
from outskirts.pipeline import FittedDetector
from outskirts.uncertain.array import Measured


@record
class MeasuredDetector(FittedDetector):
    """`pairing` holds, for each column that the model sees, the column of its errors or -1.

    Those of an `UncertainArray` stand to the right of all its values.
    """

    pairing: Integers
    is_uniform: bool = False

    @property
    def density(self) -> _core.uncertain.DensityOutliers:
        return cast("_core.uncertain.DensityOutliers", self.model)

    def measured(self, rows: Floats, run: Run) -> Measured:
        errors = _core.uncertain.paired_errors(rows, self.pairing, self.usual_values[1], run)
        return self.scaling.filled(rows[:, : len(self.pairing)]), errors, self.is_uniform

    def assess(self, rows: Floats, run: Run) -> tuple[Floats, Integers, Floats]:
        """Each row's score, its subspace, and its probability of reaching the density there."""
        measured = prepared(self.measured(rows, run), self.scaling.preparation, run)
        return self.density.assess(measured, run)

    def _own_scores(self, rows: Floats, run: Run) -> Floats:
        return self.assess(rows, run)[0]

    def baseline(self) -> tuple[Floats, list[int]]:
        """A value never moves without its error, and the typical row is exact."""
        usual = np.zeros((3, max(len(self.pairing), int(self.pairing.max()) + 1)))
        carried, paired = np.arange(usual.shape[1]), np.flatnonzero(self.pairing >= 0)
        usual[:, : len(self.pairing)] = self.usual_values
        usual[:, self.pairing[paired]] = 0
        carried[paired] = self.pairing[paired]
        return usual, carried.tolist()

    def check(self) -> None:
        super().check()
        count = self.scaling.preparation.columns
        are_columns = np.isin(self.pairing, np.arange(-1, count)).all()
        is_density = isinstance(self.model, _core.uncertain.DensityOutliers)
        require_fit(self.pairing.shape == (count,), are_columns, is_density)


def prepared(measured: Measured, preparation: _core.features.Preparation, run: Run) -> Measured:
    """Encode and scale the values, and the errors with them."""
    values, errors, uniform = measured
    errors = _core.uncertain.prepared_errors(errors, preparation, run)
    return preparation.transform(values, run), errors, uniform
