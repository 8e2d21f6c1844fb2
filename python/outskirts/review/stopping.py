"""When to stop: a bound on the outliers that are left, from the verdicts on a random sample."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from outskirts import _core
from outskirts._base.types import Integers, Mask
from outskirts._base.wording import counted
from outskirts.verdicts.entries import NORMAL, OUTLIER, Placed, in_force

SAMPLE = "sample"


class Bound(NamedTuple):
    """How many outliers may be left. Printing it gives a sentence.

    Attributes
    ----------
    most_left : int
        The most outliers among the rows that nobody has checked.
    n_unchecked : int
        Those rows.
    n_sampled : int
        The rows of the random sample that count: all before the first that has no verdict.
    confidence : float
        The least chance that the bound holds, however often it was looked at.

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> review = outskirts.Review({"amount": np.random.default_rng(0).normal(size=5000)})
    >>> for row in review.next(300, "sample"):
    ...     review.record(row.row, "normal")
    >>> review.bound().most_left
    58
    """

    most_left: int
    n_unchecked: int
    n_sampled: int
    confidence: float

    def __str__(self) -> str:
        return (
            f"With {100 * self.confidence:g}% confidence, at most {self.most_left:,} of the "
            f"{counted(self.n_unchecked, 'unchecked row')} are outliers, by a random sample of "
            f"{self.n_sampled:,}."
        )


def bound_of(
    shuffled: Integers, is_labelled: Mask, history: Sequence[Placed], confidence: float
) -> Bound:
    """The sample is drawn, in the `shuffled` order, from the rows that were open when it began."""
    began = next((at for at, (_, e) in enumerate(history) if e.queue == SAMPLE), len(history))
    before, now = in_force(history[:began]), in_force(history)
    has_verdict, is_cleared, is_find = (np.zeros(len(is_labelled), bool) for _ in range(3))
    for row, verdict in now.items():
        has_verdict[row] = True
        is_cleared[row], is_find[row] = verdict == NORMAL, verdict == OUTLIER
    is_judged, was_open = is_cleared | is_find, ~is_labelled
    settled = [row for row, v in before.items() if v in (OUTLIER, NORMAL) and is_judged[row]]
    was_open[settled] = False
    drawn = shuffled[was_open[shuffled]]
    # A reviewer who passes over the odd-looking rows must not lower the bound. So the sample ends
    # at its first gap, and a skipped row counts as a find.
    sample = drawn[: np.append(has_verdict[drawn], False).argmin()]
    most = _core.review.most_outliers(len(drawn), ~is_cleared[sample], confidence)
    n_unchecked = int((was_open & ~is_judged).sum())
    left = min(max(most - int((was_open & is_find).sum()), 0), n_unchecked)
    return Bound(left, n_unchecked, len(sample), confidence)
