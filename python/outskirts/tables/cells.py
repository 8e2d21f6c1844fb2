"""What holds for a single cell, whatever its column: blanks, spelling, and safe display."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

# A column: an array of numbers or of datetime64, or a list of any Python values.
Cells: TypeAlias = "list[Any] | NDArray[Any]"
Floats: TypeAlias = NDArray[np.float64]

BLANK_WORDS = frozenset({"", "n/a", "#n/a", "null", "nan", "nat", "<na>", "?", "\\n"})
# These can name a category ("None", "NA" for Namibia), but never a number or a date.
NO_VALUE_WORDS = BLANK_WORDS | {"na", "n.a.", "none", "nil", "missing", "unknown", "-", "--", "."}
TRUE_WORDS = frozenset({"1", "true", "t", "yes", "y"})
FALSE_WORDS = frozenset({"0", "false", "f", "no", "n"})

_WHOLE = re.compile(r"([+-]?[0-9]{1,40})(?:[.,]0{1,2})?")


def text_of(cell: object) -> str:
    """The cell as a person would write it; empty for a blank."""
    if isinstance(cell, str):
        return cell.strip(" \t\r\n\0\xa0")
    if cell is None:
        return ""
    if isinstance(cell, float | np.floating):
        return "" if cell != cell else str(cell).removesuffix(".0")
    text = str(cell)
    return "" if text in ("NaT", "<NA>") else text


def key_of(cell: object) -> str:
    """A spelling shared by cells that mean the same: "Car ", "CAR."; 7, 7.0, "07"."""
    text = " ".join(unicodedata.normalize("NFKC", text_of(cell)).casefold().split())
    if text[-1:] == "." and text[-3:-1].isalpha():
        text = text[:-1]
    whole = _WHOLE.fullmatch(text)
    return str(int(whole[1])) if whole else text


def name_key(name: object) -> str:
    """A spelling shared by column names that mean the same: "Claim date", "claim_date"."""
    return key_of(str(name).replace("_", " "))


def as_list(cells: Cells) -> list[Any]:
    """The cells as Python values."""
    if isinstance(cells, list):
        return cells
    values: list[Any] = (cells.astype("M8[us]") if cells.dtype.kind == "M" else cells).tolist()
    return values


def printable(text: str, width: int = 80) -> str:
    """One short line in which no character can steer a terminal or reorder its neighbours."""
    if len(text) > width:
        text = text[: width - 3] + "..."
    return "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text)


def quoted(cell: object) -> str:
    """A cell or a name, for use inside a message."""
    return f'"{printable(text_of(cell))}"'


def listed(cells: Iterable[object], most: int = 12) -> str:
    """Some cells or names, for use inside a message."""
    cells = list(cells)
    shown = ", ".join(map(quoted, cells[:most]))
    return shown if len(cells) <= most else f"{shown} and {len(cells) - most:,} more"


def counted(count: int, noun: str) -> str:
    """ "1 row", "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
