"""Plain records of what the jobs found. Pictures and reports are made from these alone."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from outskirts._base.types import Floats, Integers, Mask
from outskirts.model_selection import Curves


class Row(NamedTuple):
    """One row's result. `row` counts data rows from 1. What does not apply is None."""

    row: int
    id: str | None
    score: float
    p_value: float
    outlier: bool
    label: str | None
    probability: float | None
    reasons: str


class Suspects(NamedTuple):
    """Rows whose label is probably wrong, the likeliest first, and the estimated error rates."""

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
