"""The first stage of a fitted pipeline: from the caller's rows to a matrix of numbers."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from outskirts._base.arrays import as_rows
from outskirts._base.native import ONE_THREAD
from outskirts._base.types import Floats, Run
from outskirts._storage.registry import record, require_fit
from outskirts.io.frames import has_names
from outskirts.tables.transforms.base import ORDINARY, Use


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

    @property
    def uses(self) -> list[Use]:
        return [ORDINARY] * self.count

    @property
    def unwatched(self) -> list[int]:
        """The columns whose drift says nothing of the rows' source."""
        return self.advancing

    @property
    def warming(self) -> float:
        """How long its histories take to fill."""
        return 0

    def source_of(self, column: int) -> str:
        """The caller's column that it comes from."""
        return self.name_of(column)

    def display(self, column: int, value: float) -> str:
        """An encoded value in the caller's own words and units."""
        return f"{value:.5g}"

    def name_of(self, column: int) -> str:
        return f"x{column}" if self.names is None else self.names[column]

    def encode(self, X: Any, owner: str = "the model", run: Run = ONE_THREAD) -> Floats:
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
    details: Floats | None = None  # what the reasons of context features need
    hindsight: Floats | None = None  # for the audit: how far each row lies among its entity's flags

    def take(self, rows: slice) -> Encoded:
        parts = (None if own is None else own[rows] for own in (self.times, self.details))
        return Encoded(self.rows[rows], self.encoder, *parts)

    @property
    def described(self) -> Floats:
        """The columns by which rows are copies. In its context, one comes after the other."""
        is_described = [use.is_described for use in self.encoder.uses]
        return self.rows if all(is_described) else np.compress(is_described, self.rows, axis=1)


@record
class Positional(Encoder):
    """For a model that was fitted on an array, whose columns have no names."""

    count: int
    categorical: list[int]

    def encode(self, X: Any, owner: str = "the model", run: Run = ONE_THREAD) -> Floats:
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
