"""Scores for a scan's rows from models that have not seen their labels."""

import warnings
from typing import Any, NamedTuple

import numpy as np

from outskirts import _core
from outskirts._base.types import Floats, Integers, Mask, Progress
from outskirts.findings.preparation import Prepared
from outskirts.model_selection import sample_with_flags
from outskirts.tables.encoder import Encoded

_FOLDS = 3
# A further model learns from a sample of this many rows at most.
_MOST_ROWS = 100_000
# Forward in time, it learns from this share of the rows. Each part needs a few flags.
_EARLIER_SHARE, _FEWEST_FLAGS = 0.7, 5


class Unseen(NamedTuple):
    y: Floats
    scores: Floats
    alarms: Mask


def held_out(model: Any, prepared: Prepared, y: Floats, groups: Integers) -> Unseen:
    """All the rows. A method that learns from flags is fitted again without each fold.

    Its own estimate of leaving a row out is good for a threshold, but not fair to flagged rows.
    """
    own = Unseen(y, model.held_out_scores_, model.held_out_scores_ > model.threshold_)
    flagged = np.flatnonzero(y == -1)
    if not (model.uses_labels and flagged.size):
        return own
    folds = _core.validation.folds_of(groups, flagged, _FOLDS, 0)
    scores, alarms = np.empty(len(y)), np.empty(len(y), bool)
    for inside in (folds == fold for fold in np.unique(folds)):
        if (second := _fitted_on(model, prepared, y, np.flatnonzero(~inside))) is None:
            return own
        found = second.outlier_score(Encoded(prepared.rows[inside], prepared.schema))
        # Each model has a scale of its own, so the rows are compared by their ranks.
        scores[inside], alarms[inside] = rank_shares(found), found > second.threshold_
    return Unseen(y, scores, alarms)


def forward(model: Any, prepared: Prepared, y: Floats, progress: Progress | None) -> Unseen | None:
    """The later rows, by a model of the earlier ones; None if the table cannot be cut so."""
    if (times := prepared.times) is None:
        return None
    start = np.nanquantile(times, _EARLIER_SHARE, method="lower")
    is_later = times > start if (times > start).any() else times == start
    earlier, later = np.flatnonzero(~is_later & ~np.isnan(times)), np.flatnonzero(is_later)
    if not all(_FEWEST_FLAGS <= (y[part] == -1).sum() < len(part) for part in (earlier, later)):
        return None
    if (second := _fitted_on(model, prepared, y, earlier, progress)) is None:
        return None
    schema, new = prepared.schema, prepared.rows[later]
    # Dates and years must reach this model as they would reach one that was fitted back then.
    for column in set(schema.advancing) - set(schema.categorical):
        old = prepared.rows[earlier, column]
        if len(old := old[~np.isnan(old)]):
            new[new[:, column] > old.max(), column] = np.median(old)
    scores = second.outlier_score(Encoded(new, schema))
    return Unseen(y[later], scores, scores > second.threshold_)


def rank_shares(scores: Floats) -> Floats:
    """From 0 to 1. Equal scores share the middle of their ranks."""
    ordered = np.sort(scores)
    below = np.searchsorted(ordered, scores) + np.searchsorted(ordered, scores, side="right")
    return below / (2 * len(scores))


def _fitted_on(
    model: Any, prepared: Prepared, y: Floats, positions: Integers, progress: Progress | None = None
) -> Any:
    """None if the method refuses these rows, or has a parameter with a value for each row."""
    kept = positions[sample_with_flags(y[positions], _MOST_ROWS, _MOST_ROWS // 4, 0)]
    times = None if prepared.times is None else prepared.times[kept]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # the scan's own fit has given them
        try:
            second = type(model)(**model.get_params() | {"progress": progress})
            return second.fit(Encoded(prepared.rows[kept], prepared.schema, times), y[kept])
        except ValueError:
            return None
