"""The stage of a fitted model between its encoder and its method."""

import numpy as np

from outskirts import _core
from outskirts._base.types import Floats, Run
from outskirts._storage.registry import record, require_fit


@record
class Scaling:
    """From an encoder's matrix to what a model sees: blanks filled, categories expanded, scaled."""

    preparation: _core.features.Preparation
    fill: Floats | None  # for blanks, where the preparation takes none

    def filled(self, rows: Floats) -> Floats:
        return with_blanks_filled(rows, self.fill)

    def transform(self, rows: Floats, run: Run) -> Floats:
        return self.preparation.transform(self.filled(rows), run)

    @property
    def takes_blanks(self) -> bool:
        return self.fill is not None or self.preparation.takes_missing

    def check(self) -> None:
        require_fit(self.fill is None or self.fill.shape == (self.preparation.columns,))


def with_blanks_filled(rows: Floats, fill: Floats | None) -> Floats:
    if fill is None or not rows.size or not np.isnan(rows.min()):
        return rows
    return np.where(np.isnan(rows), fill, rows)
