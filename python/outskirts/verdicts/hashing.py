"""Hashes of what cells mean, which outlast a change of format, notation or role.

Verdict files hold them, so they must not change.
"""

import numpy as np
from numpy.typing import NDArray

from outskirts.io.cells import Cells
from outskirts.io.spelling import NO_VALUE_WORDS, name_key
from outskirts.tables.columns import UNREADABLE, Column, DateColumn, KeyColumn, TimeColumn
from outskirts.tables.inference import Overrides
from outskirts.tables.notation import number_column, with_notations
from outskirts.tables.roles import guess_role
from outskirts.tables.sample import census_of, has_text

Hashes = NDArray[np.uint64]

# A spreadsheet keeps 15 digits, and parsers differ in the last bit. These are about 9 digits.
_KEPT_BITS = 30
_WORDS = KeyColumn("", sorted(NO_VALUE_WORDS))


def mixed(bits: Hashes) -> Hashes:
    """The finaliser of SplitMix64 (Steele, Lea and Flood, 2014)."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


def word_hashes(cells: Cells) -> Hashes:
    """Of the cells as words; 0 for a blank."""
    return mixed(np.nan_to_num(_WORDS.many(cells)).view(np.uint64))


def column_hashes(name: str, cells: Cells, stated: Overrides) -> Hashes:
    """They differ from column to column, so a row's sum needs no order. A blank gives 0."""
    reader = _reader(name, cells, stated)
    values = np.full(len(cells), UNREADABLE) if reader is None else reader.many(cells)
    hashes = np.zeros(len(cells), np.uint64)
    words = np.flatnonzero(values == UNREADABLE)
    hashes[words] = word_hashes(cells.take(words))
    sizes, exponents = np.frexp(values)
    rounded = np.ldexp(np.rint(np.ldexp(sizes, _KEPT_BITS)), exponents - _KEPT_BITS)
    rounded = np.where((exponents > _KEPT_BITS) & (abs(values) < 1e15), np.rint(values), rounded)
    # A whole number is the same as a code, since more rows can turn a column from one to the other.
    is_whole = (rounded == np.rint(rounded)) & (abs(rounded) < 1e15)
    hashes[is_whole] = word_hashes(rounded[is_whole].astype(np.int64))
    is_other = np.isfinite(rounded) & ~is_whole
    hashes[is_other] = rounded[is_other].view(np.uint64)
    salted = hashes + word_hashes(np.array([f"column {name_key(name)}"], object))
    return np.where(hashes != 0, mixed(salted), hashes)


def _reader(name: str, cells: Cells, stated: Overrides) -> Column | None:
    """Whatever role it was given. None for words."""
    census = census_of(cells, [])
    typed = {"M": "date", "b": "category"}
    role = census.role if has_text(cells) else typed.get(cells.dtype.kind, "number")
    if role == "number" and guess_role(name, cells, "", census, [])[0] == "date":
        role = "date"  # such as a spreadsheet's day numbers
    if role == "time":
        return TimeColumn(name, [])
    if role not in ("number", "date"):
        return None
    column = DateColumn(name, []) if role == "date" else number_column(name, [], cells, census)
    return with_notations({name: column}, {name: census}, stated._asdict(), [], True)[name]
