"""What every transform is."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Literal, NamedTuple

from outskirts._storage.registry import record, require_fit
from outskirts.tables.columns import Column

# Gives a row's raw cell, or a batch's cells, by the column's name.
type Cell = Callable[[str], Any]

# Gives a value in the table's own words and units.
type Display = Callable[[float], str]

# What a method makes of context: nothing; columns like any other; or each feature by its `Use`.
type Taking = Literal["none", "columns", "uses"]

_GROSS_WEIGHT = 0.3


@record
class Use:
    """Which members of `Detector` see a feature.

    Above 0, `weight` makes it a deviation, of which one that is strong is enough for an alarm.
    In one that `is_telling`, a far group is never normal.
    """

    is_described: bool
    is_learned: bool
    weight: float
    is_telling: bool

    @property
    def may_be_gross(self) -> bool:
        return self.is_telling or (self.weight > 0 and self.is_described)

    def check(self) -> None:
        require_fit(0 <= self.weight <= 1)


ORDINARY = Use(True, True, 0.0, False)
EVIDENCE = Use(False, True, 0.0, False)


def deviation(weight: float) -> Use:
    return Use(False, True, float(weight), bool(weight >= _GROSS_WEIGHT))


class Feature(NamedTuple):
    """One column of the matrix."""

    name: str
    source: str  # the table's column that it chiefly comes from
    display: Display
    quote: Callable[[float, Any], str] | None = None  # the same, given the source's cell too
    is_categorical: bool = False
    advances: bool = False  # whether new rows are bound to differ in it
    usual: str | None = None  # for reasons, where the training rows' values would not say
    use: Use = ORDINARY
    # A whole reason, given the row's features and its details.
    tell: Callable[[list[float], list[float], Cell], str] | None = None
    has_units: bool = True  # or a scale of our own, on which a value tells a reader nothing

    @property
    def title(self) -> str:
        """Its name in a sentence, where a bare number would read as a value."""
        return f"column {self.name}" if self.name.isdecimal() else self.name


@record
class Transform:
    """Makes features from the values of its `sources`, which are columns of the table."""

    # The kind of column that each source must be.
    reads: ClassVar[tuple[type[Column], ...]] = ()
    # Whether new rows may lack the sources.
    is_optional: ClassVar[bool] = False

    sources: list[str]

    def features(self, columns: Mapping[str, Column]) -> list[Feature]:
        raise NotImplementedError

    def apply(self, read: Mapping[str, Any]) -> list[Any]:
        """One result for each feature. `read` holds floats for a row, and arrays for a batch.

        The same arithmetic serves both, so they agree to the last bit.
        """
        raise NotImplementedError

    def check(self) -> None:
        require_fit(len(self.sources) == len(self.reads) > 0)
