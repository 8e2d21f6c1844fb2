"""How well a scan's model finds the flags that it was given."""

import math
import warnings
from typing import Any

import numpy as np

from outskirts._base.types import Floats, Mask
from outskirts._results import Quality
from outskirts.findings.preparation import Prepared
from outskirts.model_selection import Curves, sample_with_flags
from outskirts.tables.encoder import Encoded

_Z = 1.96  # for intervals of 95%
_TOP_SHARE = 0.01
# Forward in time, a second model learns from this share of the rows, or a sample of them, and is
# judged on the rest. Each part needs a few flags.
_EARLIER_SHARE, _MOST_ROWS, _FEWEST_FLAGS = 0.7, 100_000, 5


def quality_of(model: Any, prepared: Prepared, evidence_per_flag: float) -> Quality | None:
    """None unless some rows are flagged and some are not."""
    y = np.empty(0) if prepared.labels is None else prepared.labels.y
    if not 0 < (y == -1).sum() < len(y):
        return None
    if prepared.times is not None and (later := _forward(model, prepared, prepared.times, y)):
        return _figures(*later, evidence_per_flag, prepared.schema.time)
    scores = model.held_out_scores_
    return _figures(y, scores, scores > model.threshold_, evidence_per_flag, None)


def _forward(
    model: Any, prepared: Prepared, times: Floats, y: Floats
) -> tuple[Floats, Floats, Mask] | None:
    """The later rows' labels, scores and alarms; None if the table cannot be cut so."""
    start = np.nanquantile(times, _EARLIER_SHARE, method="lower")
    is_later = times > start if (times > start).any() else times == start
    earlier, later = np.flatnonzero(~is_later & ~np.isnan(times)), np.flatnonzero(is_later)
    if not all(_FEWEST_FLAGS <= (y[part] == -1).sum() < len(part) for part in (earlier, later)):
        return None
    kept = earlier[sample_with_flags(y[earlier], _MOST_ROWS, _MOST_ROWS // 4, 0)]
    schema, old, new = prepared.schema, prepared.rows[kept], prepared.rows[later]
    # Dates and years must reach this model as they would reach one that was fitted back then.
    for column in set(schema.advancing) - set(schema.categorical):
        if len(seen := old[~np.isnan(old[:, column]), column]):
            new[new[:, column] > seen.max(), column] = np.median(seen)
    second = type(model)(**model.get_params())
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # the scan's own fit has given them
        try:
            second.fit(Encoded(old, schema, times[kept]), y[kept])
        except ValueError:  # such as for a parameter that holds a value for each row
            return None
        scores = second.outlier_score(Encoded(new, schema))
        return y[later], scores, scores > second.threshold_


def _figures(y: Floats, scores: Floats, alarms: Mask, evidence: float, time: str | None) -> Quality:
    flagged, curves = y == -1, Curves.of(y, scores, "normal")
    n_flags, share = int(flagged.sum()), float(flagged.mean())
    recall, count = float(alarms[flagged].mean()), evidence * n_flags
    # Rows that tie at the border count in part.
    top = max(_TOP_SHARE, 1 / len(y))
    passed = share * curves.recall + (1 - share) * curves.false_alarms
    return Quality(
        auc=curves.auc,
        auc_interval=_auc_interval(curves, count, evidence * (len(y) - n_flags)),
        average_precision=curves.average_precision,
        average_precision_interval=_wilson(curves.average_precision, count),
        recall=recall,
        recall_interval=_wilson(recall, count),
        lift=float(np.interp(top, passed, curves.recall) / top),
        n_rows=len(y),
        n_flags=n_flags,
        time=time,
    )


def _auc_interval(curves: Curves, flags: float, others: float) -> tuple[float, float]:
    """By the variance of DeLong and others (1988), as that of a share among so many trials."""
    auc, variance = curves.auc, 0.0
    for steps, heights, count in [
        (curves.false_alarms, curves.recall, others),
        (curves.recall, 1 - curves.false_alarms, flags),
    ]:
        variance += np.diff(steps) @ ((heights[1:] + heights[:-1]) / 2 - auc) ** 2 / count
    # A few rows may all rank alike by luck, so there are at most three trials for each.
    most = 3 * min(flags, others)
    return _wilson(auc, min(auc * (1 - auc) / variance, most) if variance > 1e-15 else most)


def _wilson(share: float, trials: float) -> tuple[float, float]:
    """Wilson's interval, which suits average precision too (Boyd, Eng and Page, 2013)."""
    pull = _Z**2 / trials
    reach = math.sqrt(max(share * (1 - share), 0) * pull + pull**2 / 4)
    low, high = ((share + pull / 2 + side * reach) / (1 + pull) for side in (-1, 1))
    return float(min(max(low, 0), share)), float(max(min(high, 1), share))
