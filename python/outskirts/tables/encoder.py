"""The first stage of a fitted pipeline: from the caller's rows to a matrix of numbers."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from outskirts._base.arrays import as_rows
from outskirts._base.types import Floats
from outskirts._storage.registry import record, require_fit
from outskirts.io.frames import has_names


class Encoder:
    count: int  # of the matrix's columns
    categorical: list[int]  # those that hold category codes

    @property
    def names(self) -> list[str] | None:
        return None

    @property
    def advancing(self) -> list[int]:
        """The columns in which new rows are bound to differ."""
        return []

    def source_of(self, column: int) -> str:
        """The caller's column that it comes from."""
        return self.name_of(column)

    def display(self, column: int, value: float) -> str:
        """An encoded value in the caller's own words and units."""
        return f"{value:.5g}"

    def name_of(self, column: int) -> str:
        return f"x{column}" if self.names is None else self.names[column]

    def encode(self, X: Any, owner: str = "the model") -> Floats:
        """`owner` is the estimator's name, for messages."""
        raise NotImplementedError

    def encode_one(self, row: Any, owner: str = "the model") -> Floats:
        """A matrix of one row, exactly as `encode` would give it."""
        raise NotImplementedError

    def _require_width(self, width: int, expected: int, owner: str) -> None:
        if width != expected:
            raise ValueError(
                f"X has {width} features, but {owner} is expecting {expected} features as input. "
                "Give the columns that it was fitted on."
            )


class Encoded(NamedTuple):
    """Rows that have been through their encoder. Every estimator takes them in place of `X`."""

    rows: Floats
    encoder: Encoder
    times: Floats | None = None  # when each row came


@record
class Positional(Encoder):
    """For a model that was fitted on an array, whose columns have no names."""

    count: int
    categorical: list[int]

    def encode(self, X: Any, owner: str = "the model") -> Floats:
        if isinstance(X, Encoded):
            X = X.rows
        elif isinstance(X, Mapping) or (isinstance(X, list) and has_names(X)):
            raise ValueError(
                f"This {owner} was fitted on an array, whose columns have no names. Pass each row "
                "as a list, or fit on a data frame."
            )
        rows = as_rows(X)
        self._require_width(rows.shape[1], self.count, owner)
        return rows

    def encode_one(self, row: Any, owner: str = "the model") -> Floats:
        return self.encode([row], owner)

    def check(self) -> None:
        require_fit(all(0 <= column < self.count for column in self.categorical))
