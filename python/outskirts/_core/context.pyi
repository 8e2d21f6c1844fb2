from typing import Any

from outskirts._base.types import Floats, Integers, Run
from outskirts._core import _Model

# A column, any divisor, the knee, the spread and the narrowing.
type _Quantity = tuple[int, int | None, float, float, float]
# The memory, the slack and the most entities.
type _Retention = tuple[float, float, int]

MOST_ENTITIES: int
RECENT_ROWS: int
PAST_ROWS: int

class History:
    def cells(self) -> int: ...
    def names(self) -> list[str]: ...
    def size(self) -> tuple[int, int]: ...
    def measure(self, records: Floats, wanted: list[int], run: Run, /) -> Floats: ...
    def measure_into(
        self, records: Floats, wanted: list[int], bands: list[tuple[Floats, int, int]], run: Run, /
    ) -> None: ...
    def observe(
        self,
        records: Floats,
        verdicts: Floats,
        counts_copies: bool,
        wanted: list[int],
        forgets_by: float | None,
        run: Run,
        /,
    ) -> Floats: ...

class Activity(History, _Model):
    def __init__(
        self,
        records: Floats,
        key: int,
        windows: list[float],
        label_delay: float,
        quantities: list[_Quantity],
        partners: list[int],
        compared: list[int],
        retention: _Retention,
        run: Run,
        /,
    ) -> None: ...

class Series(History, _Model):
    def __init__(
        self,
        records: Floats,
        key: int | None,
        columns: list[int],
        gap: float,
        has_calendar: bool,
        retention: _Retention,
        run: Run,
        /,
    ) -> None: ...
    def have_rhythm(self) -> list[bool]: ...

class Peers(_Model):
    def __init__(
        self, records: Floats, key: int, quantities: list[_Quantity], verdicts: Floats, run: Run, /
    ) -> None: ...
    def cells(self) -> int: ...
    def names(self) -> list[str]: ...
    def measure(self, records: Floats, wanted: list[int], run: Run, /) -> Floats: ...

class TextModel(_Model):
    def __init__(self, texts: list[bytes], verdicts: Floats, run: Run, /) -> None: ...
    def names(self) -> list[str]: ...
    def measure(self, texts: list[bytes], wanted: list[int], run: Run, /) -> Floats: ...

def hash_of(text: bytes, /) -> float: ...
def hashes_of_plain(column: tuple[Integers, Any], run: Run, /) -> Floats: ...
def hashes_of_wholes(numbers: Integers, /) -> Floats: ...
def quantities_by(
    records: Floats, key: int, numbers: list[int], run: Run, /
) -> list[_Quantity]: ...
def pace_of(
    records: Floats, key: int | None, numbers: list[int], run: Run, /
) -> tuple[float, float, list[float]]: ...
def is_numbered_key(records: Floats, column: int, others: list[int], run: Run, /) -> bool: ...
def evidence_for_flags(rows: Floats, flagged: Integers, run: Run, /) -> Floats: ...
def flags_in_hindsight(
    records: Floats, key: int, verdicts: Floats, window: float, run: Run, /
) -> Floats: ...
