"""What holds for one cell, whatever its column: its text, blanks, and spellings that agree."""

import re
import unicodedata
from datetime import timedelta
from typing import Any

import numpy as np

from outskirts import _core

BLANK_WORDS = frozenset(_core.cells.BLANK_WORDS)
NO_VALUE_WORDS = BLANK_WORDS | _core.cells.NO_VALUE_WORDS  # blank, except in a category
TRUE_WORDS = frozenset({"1", "true", "t", "yes", "y"})
FALSE_WORDS = frozenset({"0", "false", "f", "no", "n"})
SECOND = np.timedelta64(1, "s")
PADDING = " \t\r\n\0\xa0"

_WHOLE = re.compile(r"([+-]?[0-9]{1,40})(?:[.,]0{1,2})?")


def text_of(cell: Any) -> str:
    """The cell as a person would write it; empty for a blank."""
    if isinstance(cell, str):
        return cell.strip(PADDING)
    if isinstance(cell, float | np.floating):
        return "" if cell != cell else str(cell).removesuffix(".0")
    text = "" if cell is None else str(cell.tolist() if isinstance(cell, np.ndarray) else cell)
    if text in ("NaT", "<NA>"):
        return ""
    if isinstance(cell, timedelta | np.timedelta64):
        seconds = cell / (timedelta(0, 1) if isinstance(cell, timedelta) else SECOND)
        return f"{'-' * bool(seconds < 0)}PT{abs(seconds):.9f}".rstrip("0").rstrip(".") + "S"
    return text


def plain_bytes(text: str) -> bytes:
    """As the core parses it: UTF-8, with full-width digits and the like made ordinary."""
    return unicodedata.normalize("NFKC", text).strip().encode(errors="replace")


def key_of(cell: object) -> str:
    """A spelling shared by cells that mean the same: "Car ", "CAR."; 7, 7.0, "07"."""
    text = " ".join(unicodedata.normalize("NFKC", text_of(cell)).casefold().split())
    if text[-1:] == "." and text[-3:-1].isalpha():
        text = text[:-1]
    whole = _WHOLE.fullmatch(text)
    return str(int(whole[1])) if whole else text


def name_key(name: object) -> str:
    """A spelling shared by column names that mean the same: "Claim date", "#claim_date"."""
    return key_of(str(name).replace("_", " ").lstrip("#") or name)
