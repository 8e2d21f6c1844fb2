"""Numbers as people write them: 1,234.5 or 1.234,5 or (12) or $40 or 15 kg."""

from __future__ import annotations

import math
import re
import unicodedata
from typing import NamedTuple

CURRENCIES = "$€£¥₹₩₽"
_WRITTEN = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>[A-Z]{{0,2}}[{CURRENCIES}]|(?:USD|EUR|GBP|CHF) )? ?(?P<late>-?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?)(?P<power>[eE][-+]?[0-9]{1,3})?"
    rf"(?P<trailing>-?) ?(?P<after>(?:[^\W\d_]|[%°{CURRENCIES}])[^\s\d]{{0,11}}[23]?)?"
)
# Thousands come in threes; in India, in twos before the last three.
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?:([.,' ])(?:[0-9]{2,3}\1)*[0-9]{3})")
_TYPOGRAPHY = str.maketrans("\u2212\u2013\u2019", "--'")


class Written(NamedTuple):
    """A number's value under each decimal mark; None where that reading is impossible."""

    with_point: float | None
    with_comma: float | None
    unit: str

    def value(self, decimal: str) -> float:
        first, second = self[:2] if decimal == "." else (self.with_comma, self.with_point)
        value = first if first is not None else second
        assert value is not None
        return value


def parse_number(text: str) -> Written | None:
    """Read `text` in every way that it can be read, or return None if it is no number."""
    text = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).strip()
    bracketed = text[:1] == "(" and text[-1:] == ")"
    match = _WRITTEN.fullmatch(text[1:-1] if bracketed else text) if len(text) < 100 else None
    if match is None:
        return None
    negative = bracketed or "-" in (match["sign"], match["late"], match["trailing"])
    sign, power = "-" if negative else "", match["power"] or ""
    with_point = _value(sign, match["digits"], power, ".")
    with_comma = _value(sign, match["digits"], power, ",")
    if with_point is None and with_comma is None:
        return None
    return Written(with_point, with_comma, (match["before"] or match["after"] or "").strip())


def _value(sign: str, digits: str, power: str, decimal: str) -> float | None:
    whole, _, fraction = digits.partition(decimal)
    if fraction and not fraction.isdigit():
        return None
    if whole and not whole.isdigit():
        grouped = _GROUPED.fullmatch(whole)
        if grouped is None:
            return None
        whole = whole.replace(grouped[1], "")
    value = float(f"{sign}{whole}.{fraction}{power}")
    return value if math.isfinite(value) else None


def units_agree(cell: str, column: str) -> bool:
    """Whether a cell's unit suits its column: "500 g" among kilograms must not be read as 500."""
    if not cell or cell.casefold() == column.casefold():
        return True
    return not column and cell[-1] in CURRENCIES


def format_number(value: float, unit: str = "") -> str:
    """A short form that keeps the digits a reader compares."""
    value += 0.0  # turns -0 into 0
    text = f"{value:,.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:.5g}"
    if unit and unit[-1] in CURRENCIES:
        return f"-{unit}{text[1:]}" if value < 0 else unit + text
    return text + unit if unit in ("", "%") else f"{text} {unit}"
