"""Plain records of what the jobs found. Pictures and reports are made from these alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, NamedTuple, Protocol

from outskirts._audit import Qualified
from outskirts._base.types import Floats, Integers, Mask
from outskirts.model_selection import Curves


class _Row(NamedTuple):
    row: int
    id: str | None
    score: float
    p_value: float
    outlier: bool
    label: str | None
    probability: float | None
    reasons: str


class Row(_Row):
    """One row's result. What does not apply is None. It unpacks to the first eight.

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
    cells : dict
        Its entities, its time and the columns named in `keep`, as text.
    verdict : str or None
        A reviewer's: "outlier", "normal" or "skip".
    evidence : str
        For a flag that is probably wrong, why.

    Examples
    --------
    >>> import outskirts
    >>> row = outskirts.scan({"amount": [10.5, 11.5, 12.5, 13.5] * 50 + [900]}).outliers()[0]
    >>> row.row, row.outlier
    (201, True)
    """

    cells: Mapping[str, str] = MappingProxyType({})
    verdict: str | None = None
    evidence = ""

    def _with(self, **changes: Any) -> Row:
        """As `_replace`, for all of its attributes."""
        more = vars(self) | changes
        row = self._replace(**{name: more.pop(name) for name in self._fields if name in more})
        vars(row).update(more)
        return row


class Group(NamedTuple):
    """Rows that nobody has checked, whose strongest reason is the same.

    Attributes
    ----------
    number : int
        Groups count from 1, by their highest score. The `group` column of the output has this.
    reason : str
        Such as "high amount".
    n_rows : int
        How many it has.
    rows : list of Row
        The first of them.

    Examples
    --------
    >>> import outskirts
    >>> found = outskirts.scan({"amount": [10.5, 11.5, 12.5, 13.5] * 50 + [900, 950]})
    >>> group = found.to_check()[0]
    >>> group.reason, sorted(row.row for row in group.rows)
    ('high amount', [201, 202])
    """

    number: int
    reason: str
    n_rows: int
    rows: list[Row]


class Origin(NamedTuple):
    """What it takes to get the same findings again.

    Attributes
    ----------
    version : str
        Of outskirts.
    method : str
        The detector, with its settings.
    seed : object
        Its `random_state`.
    options : dict
        The other options that were given.
    checksum : str
        The SHA-256 of the file. For a frame or a pipe, that of its values as the model read them.
    is_of_file : bool
        Which of those it is.

    Examples
    --------
    >>> import outskirts
    >>> outskirts.scan({"amount": [10.5, 11.5, 12.5, 13.5] * 50}, missing=-1).origin.options
    {'missing': -1}
    """

    version: str
    method: str
    seed: Any
    options: dict[str, Any]
    checksum: str
    is_of_file: bool


class Episode(NamedTuple):
    """Alarms of one machine that follow one another.

    Attributes
    ----------
    number : int
        Episodes count from 1 as they begin. The `episode` column of the output has this.
    entity : str or None
        The machine, if there are several.
    start, end : str
        The times of its first and last alarms.
    first_row, last_row, n_alarms : int
        Those two rows, counted from 1, and how many alarms it has.
    score : float
        The highest in it.
    reasons : str
        Those of that row.

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> flow = np.random.default_rng(0).normal(size=2000) + 9 * (np.arange(2000) // 20 == 60)
    >>> table = {"at": np.datetime64("2024-05-01T00:00") + np.arange(2000), "flow": flow}
    >>> outskirts.scan(table).episodes()[0].start
    '2024-05-01 20:00:00'
    """

    number: int
    entity: str | None
    start: str
    end: str
    first_row: int
    last_row: int
    n_alarms: int
    score: float
    reasons: str


class _Rows(NamedTuple):
    wrong_flags: list[Row]
    missed_outliers: list[Row]
    wrong_flag_rate: float
    missed_rate: float


class Suspects(Qualified, _Rows):
    """Rows whose label is probably wrong, the likeliest first. It unpacks to the first four.

    Attributes
    ----------
    wrong_flags, missed_outliers : list of Row
        Flagged rows that look normal, and other rows that look like outliers.
    wrong_flag_rate, missed_rate, wrong_flag_range, missed_range, has_signal, summary
        As `outskirts.audit` gives them.

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> amounts = np.random.default_rng(0).normal(size=400) + 9 * (np.arange(400) < 20)
    >>> table = {"amount": amounts, "fraud": np.arange(400) < 12}
    >>> table["fraud"][99] = True
    >>> [row.row for row in outskirts.scan(table, "fraud").suspect_labels().wrong_flags]
    [100]
    """


class Quality(NamedTuple):
    """How well the flagged rows are told from all others, by scores that did not see their labels.

    Attributes
    ----------
    auc, average_precision : float
        Those of chance are 0.5, and the share of the rows that are flagged.
    recall : float
        The share of the flagged rows that raise an alarm.
    auc_interval, average_precision_interval, recall_interval : tuple of float
        Each holds its true figure about 95 times in 100.
    lift : float
        How many times their share of the flags the top 1% of the rows hold.
    n_rows, n_flags : int
        What was judged.
    time : str or None
        If it names a column, those are the latest rows, scored by a model of the earlier ones.

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> amounts = np.random.default_rng(0).normal(size=400) + 9 * (np.arange(400) < 20)
    >>> quality = outskirts.scan({"amount": amounts, "fraud": amounts > 5}, "fraud").quality
    >>> quality.auc, quality.recall, quality.n_flags
    (1.0, 1.0, 20)
    """

    auc: float
    auc_interval: tuple[float, float]
    average_precision: float
    average_precision_interval: tuple[float, float]
    recall: float
    recall_interval: tuple[float, float]
    lift: float
    n_rows: int
    n_flags: int
    time: str | None


class Overview(NamedTuple):
    """A scan in brief. `suspects` holds the first of so many `suspect_counts`."""

    title: str
    n_rows: int
    roles: dict[str, str]
    id_name: str | None
    labels: str | None  # what their values were taken to mean
    headline: str
    groups: list[Group]  # the highest scores that nobody has checked
    suspects: Suspects | None = None
    suspect_counts: tuple[int, int] = (0, 0)
    quality: Quality | None = None
    context: Sequence[str] = ()  # sentences on what each row is set beside
    episodes: Sequence[Episode] = ()  # the first of `n_episodes`
    n_episodes: int = 0
    n_unchecked: int | None = None  # of the alarms, if any row has been checked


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
