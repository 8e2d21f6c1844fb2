"""The audit of labels, for any model's scores."""

from typing import Any, NamedTuple, Self

import numpy as np

from outskirts import _core
from outskirts._base.arrays import as_floats, require_each
from outskirts._base.labels import as_groups, as_labels
from outskirts._base.native import UNWEIGHTED
from outskirts._base.types import Floats, Integers, Run
from outskirts._storage.registry import record, require_fit

# A rate is stated as one number only if its range is this narrow.
_NARROW = 0.1


@record
class Certainty:
    """How far an audit can be relied on."""

    has_signal: bool
    is_picked: bool  # whether the labelled rows were picked for review
    wrong_flag_range: list[float]
    missed_range: list[float]
    evidence_per_flag: float  # below 1 where copies or groups of flagged rows score alike

    def check(self) -> None:
        require_fit(len(self.wrong_flag_range) == len(self.missed_range) == 2)


class Audited(NamedTuple):
    probabilities: Floats
    normal_weights: Floats  # how far each unflagged row counts as normal in calibration
    certainty: Certainty


class Qualified:
    """What lists of suspects carry beside the four fields that they unpack to."""

    has_signal: bool
    wrong_flag_range: tuple[float, float]
    missed_range: tuple[float, float]
    summary: str

    def _qualified_like(self, other: Qualified) -> Self:
        vars(self).update(vars(other))
        return self

    def __repr__(self) -> str:
        wrong, missed, *_ = self  # type: ignore[misc]
        lists = f"wrong_flags={wrong!r}, missed_outliers={missed!r}"  # type: ignore[has-type]
        return f"{type(self).__name__}({lists}, summary={getattr(self, 'summary', '')!r})"


class _Positions(NamedTuple):
    wrong_flags: Integers
    missed_outliers: Integers
    wrong_flag_rate: float
    missed_rate: float


class SuspectLabels(Qualified, _Positions):
    """Rows whose labels are more likely wrong than right, the most doubtful first.

    It unpacks to the first four attributes.

    Attributes
    ----------
    wrong_flags, missed_outliers : ndarray of int
        Positions of flagged rows that look normal, and of other rows that look like outliers.
    wrong_flag_rate, missed_rate : float
        The best guesses at the share of flagged rows that are normal, and of outliers that are
        not flagged. Quote the ranges.
    wrong_flag_range, missed_range : tuple of float
        Where each rate lies, nine times in ten.
    has_signal : bool
        Whether the flagged rows score higher than random ones would. If not, nothing is listed.
    probabilities : ndarray
        Each row's probability of being an outlier, given its score and its label.
    summary : str
        The rates in words.

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> X = np.random.default_rng(0).normal(size=(500, 4))
    >>> X[:34] += 5
    >>> y = np.where(np.arange(500) < 30, -1, 1)
    >>> sorted(outskirts.Detector().fit(X, y).suspect_labels().missed_outliers.tolist())
    [30, 31, 32, 33]
    """

    probabilities: Floats


def audit(y: Any, scores: Any, *, groups: Any = None) -> SuspectLabels:
    """Find the labels that are probably wrong, from any model's scores.

    Parameters
    ----------
    y : array
        -1 for a flagged row, +1 for one that was cleared as normal, and NaN for the rest.
    scores : array
        Higher is more outlying, on any scale. No row's own label may have had a part in its score:
        use out-of-fold predictions, or the `outlier_scores_` of a detector that saw no labels.
    groups : array, optional
        Equal for rows that belong together. Their flags are then less evidence.

    Returns
    -------
    SuspectLabels

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> scores = np.random.default_rng(0).normal(size=500) + 9 * (np.arange(500) < 30)
    >>> y = np.where(np.arange(500) < 24, -1, 1)
    >>> y[[100, 200, 300]] = -1
    >>> found = outskirts.audit(y, scores)
    >>> sorted(found.wrong_flags.tolist()), len(found.missed_outliers)
    ([100, 200, 300], 6)
    """
    values = as_floats(scores, "scores")
    if values.shape not in ((values.size,), (values.size, 1)) or not values.size:
        raise ValueError(
            f"scores has shape {values.shape}. Give one number for each row, such as the column "
            "of predict_proba that stands for an outlier."
        )
    if y is None or len(y) != values.size:
        raise ValueError(f"There are {values.size:,} scores. Give as many labels in y.")
    values, labels = values.ravel(), as_labels(y, values.size)
    require_each(~np.isnan(values), values, "scores", "a number")
    values = np.clip(values, -1e150, 1e150)  # the log odds of a sure model are infinite
    flagged, cleared = np.flatnonzero(labels == -1), np.flatnonzero(labels == 1)
    found = audited(values, flagged, cleared, UNWEIGHTED, as_groups(groups, len(values)), (0, None))
    return suspects_of(found.probabilities, values, flagged, found.certainty)


def audited(
    scores: Floats,
    flagged: Integers,
    cleared: Integers,
    weights: Floats,
    groups: Integers,
    run: Run,
) -> Audited:
    probabilities, normal, *certainty = _core.labels.audit(
        scores, flagged, cleared, weights, groups, run
    )
    return Audited(probabilities, normal, Certainty(*certainty))  # type: ignore[arg-type]


def suspects_of(
    probabilities: Floats, scores: Floats, flagged: Integers, certainty: Certainty
) -> SuspectLabels:
    is_flagged = np.zeros(len(probabilities), bool)
    is_flagged[flagged] = True
    doubt = np.where(is_flagged, 1 - probabilities, probabilities)

    def ranked(among: Any, tie_breaks: Floats) -> Integers:
        rows = np.flatnonzero(among & (doubt > 0.5) & certainty.has_signal)
        return rows[np.lexsort((tie_breaks[rows], -doubt[rows]))]

    wrong = float(doubt[is_flagged].sum() / max(len(flagged), 1))
    missed = float(doubt[~is_flagged].sum() / (probabilities.sum() or 1))
    found = SuspectLabels(ranked(is_flagged, scores), ranked(~is_flagged, -scores), wrong, missed)
    found.probabilities, found.has_signal = probabilities, certainty.has_signal
    found.wrong_flag_range = _holding(wrong, *certainty.wrong_flag_range)
    found.missed_range = _holding(missed, *certainty.missed_range)
    found.summary = _summary(found, len(flagged), certainty.is_picked)
    return found


def _holding(rate: float, low: float, high: float) -> tuple[float, float]:
    return min(low, rate), max(high, rate)


def _summary(found: SuspectLabels, n_flags: int, is_picked: bool) -> str:
    if n_flags in (0, len(found.probabilities)):
        return f"{'Every' if n_flags else 'No'} row is flagged, so the labels cannot be audited."
    if not found.has_signal:
        others = "the cleared ones" if is_picked else "the others"
        return (
            f"The labels carry no signal: the flagged rows score no higher than {others}, beyond "
            "what chance would give. The flags are too few or random, or the scores cannot see "
            "what sets them apart. So no label is listed as suspect."
        )
    wrong = _share(found.wrong_flag_rate, *found.wrong_flag_range)
    missed = _share(found.missed_rate, *found.missed_range)
    text = f"Of the flags, {wrong} are wrong. Of the outliers like them, {missed} are not flagged."
    picked = " The labelled rows were not picked at random, so they say little about the others."
    return text + picked * is_picked


def _share(rate: float, low: float, high: float) -> str:
    return f"about {rate:.0%}" if high - low <= _NARROW else f"{low:.0%} to {high:.0%}"
