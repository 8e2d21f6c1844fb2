from typing import Any

from outskirts._base.types import Floats, Run

class Format:
    def read(self, cell: str | bytes, /) -> float: ...
    def read_all(self, buffers: Any, run: Run, /) -> Floats: ...

class NumberFormat(Format):
    def __init__(
        self,
        decimal_comma: bool,
        unit: bytes,
        bare: float,
        percent: float,
        converts_units: bool,
        reads_infinite: bool,
        /,
    ) -> None: ...

class DateFormat(Format):
    def __init__(
        self, day_first: bool, earliest: float, latest: float, is_local: bool, /
    ) -> None: ...
    def from_numbers(self, numbers: Floats, /) -> Floats: ...

class TimeFormat(Format):
    def __init__(self, is_local: bool, /) -> None: ...

BLANK_WORDS: set[str]
NO_VALUE_WORDS: set[str]

def is_word(text: str, /) -> bool: ...
