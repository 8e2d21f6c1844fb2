"""The input to one `fit`, checked and prepared."""

import copy
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from outskirts import _core
from outskirts._base.arrays import as_weights
from outskirts._base.kernels import Gamma, choose_gamma
from outskirts._base.labels import as_groups, as_labels
from outskirts._base.native import UNWEIGHTED, seed_from
from outskirts._base.types import Floats, Integers, Mask, Run, Seed
from outskirts.tables.encoder import Encoded
from outskirts.tables.fit_input import encoded_for_fit
from outskirts.tables.scaling import Scaling, with_blanks_filled
from outskirts.tables.schema import Schema
from outskirts.tables.transforms.base import Taking

# Takes the place of a missing category where the model reads category codes itself.
MISSING_CATEGORY = -2.0


class Dependence(NamedTuple):
    groups: Integers  # of rows that must not vouch for one another
    matters: bool  # whether scores are biased if rows are left out one at a time


def dependence_of(table: Encoded, named: Integers, flagged: Integers, run: Run) -> Dependence:
    times = np.empty(0) if table.times is None else table.times
    return Dependence(*_core.validation.dependence(table.described, named, times, flagged, run))


class Training:
    """`encoded` is the input as numbers, `given` has its blanks filled, and the model sees `rows`.

    A model that `takes_categories` gets their codes. For the others, a table's categories are
    expanded. Only a table may have missing cells, unless the model `takes_given` rows as they are
    and scales them itself.
    """

    def __init__(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        groups: Any = None,
        *,
        scale: bool,
        run: Run,
        random_state: Seed = 0,
        categorical: Any = None,
        takes_categories: bool = False,
        takes_given: bool = False,
        clips_later: bool = False,
        taking: Taking = "none",
    ) -> None:
        self.run, self.seed, self.scale = run, seed_from(random_state), bool(scale)
        self.encoded, self.encoder, self._times, _, self.hindsight = encoded_for_fit(
            X, categorical, y, taking, run
        )
        self.given = self.encoded
        self.positions: slice | Integers = slice(None)  # among the `count` rows of the input
        self.count = count = len(self.given)
        self._named_groups = as_groups(groups, count)
        labels = as_labels(y, count)
        self.flagged, self.called_normal = map(np.flatnonzero, (labels == -1, labels == 1))
        self.weights = UNWEIGHTED if sample_weight is None else as_weights(sample_weight, count)
        is_table = isinstance(self.encoder, Schema)
        has_more = is_table and bool(self.encoder.categorical or np.isnan(self.given.min()))
        self._takes_given = takes_given
        self._encodes = has_more and not (takes_categories or takes_given)
        self.fill: Floats | None = None
        if is_table and not (self._encodes or takes_given):
            self.fill = self.usual_values[1].copy()
            self.fill[self.encoder.categorical] = MISSING_CATEGORY
            self.given = with_blanks_filled(self.given, self.fill)
        self._has_fences = self.scale or clips_later
        self.preparation = self._prepare(clips=clips_later)

    @property
    def scaling(self) -> Scaling:
        return Scaling(self.preparation, self.fill)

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
    def gross_rows(self) -> _core.validation.GrossRows | None:
        """None where the method is to take the rows as they are."""
        if not (self.scale or self._takes_given):
            return None
        uses = list(enumerate(self.encoder.uses))
        deviations = [at for at, use in uses if use.may_be_gross]
        skipped = [at for at, use in uses if use.weight or not use.is_described]
        skipped = sorted({*skipped, *self.encoder.categorical})
        return _core.validation.GrossRows(
            self.encoded, self.presumed_normal, skipped, deviations, self.called_normal, self.run
        )

    @cached_property
    def bulk(self) -> Integers:
        """The rows that are presumed normal, less the gross ones."""
        normal = self.presumed_normal
        if self.gross_rows is None:
            return normal
        return np.compress(self.gross_rows.distances(self.encoded, self.run)[normal] == 0, normal)

    @property
    def have_full_history(self) -> Mask:
        """The first rows have little past to deviate from, so they score lower than new ones."""
        warming, times = self.encoder.warming, self._times
        if not warming or times is None or np.isnan(times[self.bulk]).all():
            return np.ones(self.count, bool)
        first, middle = np.nanquantile(times[self.bulk], [0.01, 0.5], method="lower")
        return ~(times < min(first + warming, middle))

    @cached_property
    def dependence(self) -> Dependence:
        encoded = Encoded(self.encoded, self.encoder, self._times)
        return dependence_of(encoded, self._named_groups, self.flagged, self.run)

    @cached_property
    def usual_values(self) -> Floats:
        return _core.features.usual_values(
            self.given, self.presumed_normal, self.encoder.categorical, self.run
        )

    @cached_property
    def clipped(self) -> tuple[Floats, Integers]:
        """`rows` with wild cells pulled in, and which rows that changed."""
        preparation = self.preparation if self._has_fences else self._prepare(clips=True)
        return preparation.clip(self.rows, self.run)

    def subset(self, kept: Integers) -> Training:
        """The rows at the positions `kept`, prepared afresh, as if they were the whole input."""
        part = copy.copy(self)
        for cached in ("presumed_normal", "bulk", "usual_values", "clipped"):
            vars(part).pop(cached, None)
        part.encoded, part.given, part.positions = self.encoded[kept], self.given[kept], kept
        part.flagged = np.flatnonzero(np.isin(kept, self.flagged))
        part.called_normal = np.flatnonzero(np.isin(kept, self.called_normal))
        part.weights = self.weights[kept] if self.weights.size else self.weights
        part.preparation = part._prepare(clips=self._has_fences)
        part.rows = part.preparation.transform(part.given, self.run)
        return part

    def score_by(self, model: Any, part: Training, positions: Integers) -> Floats:
        """Some of these rows, scored by a `model` that was fitted on a `part` of them."""
        return part.preparation.score(model, self.given[positions], self.run)

    def gamma(self, gamma: Gamma, factor: float = 1.0) -> float:
        rows = self.clipped[0] if gamma in (None, "scale") else self.rows
        return choose_gamma(gamma, rows, self.weights, factor)

    def _prepare(self, clips: bool) -> _core.features.Preparation:
        scales, categorical = self.scale and not self._takes_given, self.encoder.categorical
        options = scales, clips, self._encodes, categorical, self._takes_given
        return _core.features.Preparation(self.given, self.weights, *options, self.run)
