"""How well a scan's model finds the flags that it was given."""

import math

import numpy as np

from outskirts._results import Quality
from outskirts.findings.unseen import Unseen
from outskirts.model_selection import Curves

_Z = 1.96  # for intervals of 95%
_TOP_SHARE = 0.01


def quality_of(unseen: Unseen, evidence: float, time: str | None) -> Quality:
    """Each label counts as `evidence` independent ones. Some rows are flagged, and some are not."""
    y, scores, alarms = unseen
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
        variance += (
            float(np.sum(np.diff(steps) * ((heights[1:] + heights[:-1]) / 2 - auc) ** 2)) / count
        )
    # A few rows may all rank alike by luck, so there are at most three trials for each.
    most = 3 * min(flags, others)
    return _wilson(auc, min(auc * (1 - auc) / variance, most) if variance > 1e-15 else most)


def _wilson(share: float, trials: float) -> tuple[float, float]:
    """Wilson's interval, which suits average precision too (Boyd, Eng and Page, 2013)."""
    pull = _Z**2 / trials
    reach = math.sqrt(max(share * (1 - share), 0) * pull + pull**2 / 4)
    low, high = ((share + pull / 2 + side * reach) / (1 + pull) for side in (-1, 1))
    return float(min(max(low, 0), share)), float(max(min(high, 1), share))
