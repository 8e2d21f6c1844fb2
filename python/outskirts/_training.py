"""The input to one `fit`, checked and prepared."""

import copy
from functools import cached_property
from typing import Any

import numpy as np

from outskirts import _core
from outskirts._arrays import as_weights, positions
from outskirts._inputs import training_rows
from outskirts._kernels import Gamma, choose_gamma
from outskirts._labels import as_labels
from outskirts._native import UNWEIGHTED, Floats, Integers, Run, Seed, seed_from

# Takes the place of a missing category where the model reads category codes itself.
MISSING_CATEGORY = -2.0


class Training:
    """`given` is the input as numbers, and `rows` is what the model sees.

    A model that `takes_categories` gets their codes. For the others, a table's categories are
    expanded. Only a table or a model that `takes_missing` may have missing cells.
    """

    def __init__(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        scale: bool,
        run: Run,
        random_state: Seed = 0,
        categorical: Any = None,
        takes_categories: bool = False,
        takes_missing: bool = False,
        clips_later: bool = False,
    ) -> None:
        self.run, self.seed, self.scale = run, seed_from(random_state), bool(scale)
        self.given, self.columns = training_rows(X, categorical)
        count = len(self.given)
        labels = as_labels(y, count)
        self.flagged, self.called_normal = positions(labels == -1), positions(labels == 1)
        self.weights = UNWEIGHTED if sample_weight is None else as_weights(sample_weight, count)
        is_table = self.columns.schema is not None
        self._encodes = takes_missing or (is_table and not takes_categories)
        self.fill: Floats | None = None
        if is_table and not self._encodes:
            self.fill = self.usual_values[1].copy()
            self.fill[self.columns.categorical] = MISSING_CATEGORY
            self.given = filled(self.given, self.fill)
        self._has_fences = self.scale or clips_later
        self.preparation = self._prepare(clips=clips_later)

    @cached_property
    def rows(self) -> Floats:
        changes = self.preparation.changes_rows
        return self.preparation.transform(self.given, self.run) if changes else self.given

    @cached_property
    def presumed_normal(self) -> Integers:
        """The rows that count and are not flagged, or all that count if each is flagged."""
        counts = self.weights > 0 if self.weights.size else np.ones(len(self.given), bool)
        unflagged = counts.copy()
        unflagged[self.flagged] = False
        return np.flatnonzero(unflagged if unflagged.any() else counts)

    @cached_property
    def usual_values(self) -> Floats:
        return _core.features.usual_values(
            self.given, self.presumed_normal, self.columns.categorical, self.run
        )

    @cached_property
    def clipped(self) -> tuple[Floats, Integers]:
        """`rows` with wild cells pulled in, and which rows that changed."""
        preparation = self.preparation if self._has_fences else self._prepare(clips=True)
        return preparation.clip(self.rows, self.run)

    def subset(self, kept: Any) -> "Training":
        """The rows in the mask `kept`, prepared afresh, as if they had been the whole input."""
        part = copy.copy(self)
        for cached in ("presumed_normal", "usual_values", "clipped"):
            vars(part).pop(cached, None)
        part.given = self.given[kept]
        part.flagged = np.flatnonzero(np.isin(np.flatnonzero(kept), self.flagged))
        part.called_normal = np.flatnonzero(np.isin(np.flatnonzero(kept), self.called_normal))
        part.weights = self.weights[kept] if self.weights.size else self.weights
        part.preparation = part._prepare(clips=self._has_fences)
        part.rows = part.preparation.transform(part.given, self.run)
        return part

    def gamma(self, gamma: Gamma, factor: float = 1.0) -> float:
        rows = self.clipped[0] if gamma in (None, "scale") else self.rows
        return choose_gamma(gamma, rows, self.weights, factor)

    def _prepare(self, clips: bool) -> "_core.features.Preparation":
        categorical = self.columns.categorical
        return _core.features.Preparation(
            self.given, self.weights, self.scale, clips, self._encodes, categorical, self.run
        )


def filled(rows: Floats, fill: Floats | None) -> Floats:
    return rows if fill is None else np.where(np.isnan(rows), fill, rows)
