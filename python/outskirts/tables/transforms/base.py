"""What every transform is."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NamedTuple

from outskirts._storage.registry import record, require_fit
from outskirts.tables.columns import Column


class Feature(NamedTuple):
    """One column of the matrix."""

    name: str
    source: str  # the table's column that it chiefly comes from
    display: Callable[[float], str]  # a value, in the table's own words and units
    quote: Callable[[float, Any], str] | None = None  # the same, given the source's cell too
    is_categorical: bool = False
    advances: bool = False  # whether new rows are bound to differ in it
    usual: str | None = None  # for reasons, where the training rows' values would not say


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
