"""A threshold and p-values from rows of every partition that the model has not seen."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import numpy as np

from .._calibration import Calibration
from ..findings.scoring import Scorer
from ..tables.cells import Floats
from .partitions import reading
from .sampling import Picks, picked

# The calibration is thinned, for a small model, so that no p-value grows by more than this factor.
_COARSENESS = 1.001


def scores_of(
    part: Any, model: Any, label: str | None, flags: Collection[str], picks: Picks
) -> Floats:
    scorer = Scorer(model, [], with_reasons=False)
    with reading(part) as tables:
        batches = scorer.batches(picked(tables, label, flags, picks))
        return np.concatenate([np.empty(0), *(batch["score"] for batch in batches)])


def recalibrate(model: Any, scores: Floats) -> None:
    """Add the scores of unseen, unflagged rows to the model's own out-of-sample scores."""
    own = model._state.calibration
    # The model discounts unflagged rows that are probably missed outliers. A new row counts as
    # much as the sample's rows of like score do.
    weights = -np.diff(own.p_values) / own.p_values[-1]
    pooled = Calibration.of(
        np.concatenate([own.scores, scores]),
        np.concatenate([weights, np.interp(scores, own.scores, weights)]),
    )
    model._set_fitted(_state=model._state._replace(calibration=_thinned(pooled)))


def _thinned(calibration: Calibration) -> Calibration:
    """Runs of nearly equal p-values become one step, which takes the largest of them."""
    scores, p_values = calibration
    level = np.floor(np.log(p_values[:-1]) / np.log(_COARSENESS))
    firsts = np.flatnonzero(np.diff(level, prepend=np.inf))
    lasts = np.append(firsts[1:], len(scores)) - 1
    return Calibration(scores[lasts], np.append(p_values[firsts], p_values[-1]))
