"""Plain records of what the jobs found. Pictures and reports are made from these alone."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from outskirts._base.types import Floats, Integers, Mask
from outskirts.model_selection import Curves


class Row(NamedTuple):
    """One row's result. What does not apply is None.

    Attributes
    ----------
    row : int
        It counts data rows from 1.
    id, label : str or None
        Its cells in the identifier column and the label column.
    score, p_value : float
        Higher scores are more outlying. A normal row scores as high with this chance.
    outlier : bool
        Whether it raises an alarm.
    probability : float or None
        Of being an outlier, given its label too.
    reasons : str
        The cells that raise its score most.

    Examples
    --------
    >>> import outskirts
    >>> row = outskirts.scan({"amount": [10.5, 11.5, 12.5, 13.5] * 50 + [900]}).outliers()[0]
    >>> row.row, row.outlier
    (201, True)
    """

    row: int
    id: str | None
    score: float
    p_value: float
    outlier: bool
    label: str | None
    probability: float | None
    reasons: str


class Suspects(NamedTuple):
    """Rows whose label is probably wrong, the likeliest first.

    Attributes
    ----------
    wrong_flags, missed_outliers : list of Row
        Flagged rows that look normal, and other rows that look like outliers.
    wrong_flag_rate, missed_rate : float or None
        The estimated shares of flags that are wrong and of outliers that are not flagged; None if
        the method does not estimate them.

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> amounts = np.random.default_rng(0).normal(size=400) + 9 * (np.arange(400) < 20)
    >>> table = {"amount": amounts, "fraud": np.arange(400) < 12}
    >>> table["fraud"][99] = True
    >>> [row.row for row in outskirts.scan(table, "fraud").suspect_labels().wrong_flags]
    [100]
    """

    wrong_flags: list[Row]
    missed_outliers: list[Row]
    wrong_flag_rate: float | None
    missed_rate: float | None


class Overview(NamedTuple):
    """A scan in brief. `suspects` holds the first of so many `suspect_counts`."""

    title: str
    n_rows: int
    roles: dict[str, str]
    id_name: str | None
    labels: str | None  # what their values were taken to mean
    headline: str
    top: list[Row]
    suspects: Suspects | None = None
    suspect_counts: tuple[int, int] = (0, 0)


class Cloud(NamedTuple):
    """A scan's rows as numbers, for pictures."""

    rows: Floats
    names: list[str]
    categorical: list[int]
    flagged: Mask


class Scanned(Protocol):
    """What pictures need of `Findings`."""

    scores: Floats
    threshold: float
    is_outlier: Mask
    ranking: Integers
    notes: list[str]
    _cloud: Cloud

    def relevances(self) -> dict[str, float]: ...


class MethodResult(NamedTuple):
    method: str
    uses_labels: bool
    auc: float
    average_precision: float
    fit_seconds: float
    curves: Curves


@dataclass(frozen=True, repr=False)
class Compared:
    """`results` is ordered by average precision, the best first."""

    title: str
    design: str
    results: list[MethodResult]
    notes: list[str]
