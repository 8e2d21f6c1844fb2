"""Which of a table's columns hold the errors of which others."""

from collections.abc import Sequence

import numpy as np

from outskirts._base.rules import Rule
from outskirts._base.types import Floats, Integers
from outskirts._base.wording import listed
from outskirts.io.spelling import name_key
from outskirts.tables.encoder import Encoder
from outskirts.tables.schema import Schema

PATTERN = Rule(
    "a pattern for the error columns' names, with {} for the measured column's, such as 'sig_{}'",
    lambda v: isinstance(v, str) and v.count("{}") == 1 and v != "{}",
)


def paired_names(pattern: str, names: Sequence[str]) -> dict[str, str]:
    """Each measured column's error column. Case and spacing only break a tie."""
    exact, loose = set(names), {name_key(name): name for name in names}
    pairs = {}
    for name in names:
        wanted = pattern.replace("{}", name.strip())
        found = wanted if wanted in exact else loose.get(name_key(wanted), name)
        if found != name:
            pairs[name] = found
    if not pairs:
        raise ValueError(
            f"errors={pattern!r} pairs no columns. With {{}} replaced by one column's name, it "
            f"must give another's. The columns are {listed(names)}."
        )
    return pairs


def error_columns(pattern: str | None, encoder: Encoder) -> Integers:
    """For each column, the position of its error column, or -1."""
    found = np.full(encoder.count, -1, np.int64)
    if pattern is None:
        return found
    if not isinstance(encoder, Schema):
        raise ValueError(
            f"errors={pattern!r} pairs columns by name, but X has no names. Pass a data frame, or "
            "an UncertainArray with errors=None."
        )
    position = {name: column for column, name in enumerate(encoder.names)}
    roles = encoder.roles | {column.name: column.role for column in encoder.columns}
    for measured, error in paired_names(pattern, list(roles)).items():
        taken_as = {roles[measured], roles[error]}
        if taken_as == {"number"}:
            found[position[measured]] = position[error]
        elif "ignored" not in taken_as and (measured in position or error in position):
            raise ValueError(
                f"{error!r} is to hold the errors of {measured!r}, but they were read as "
                f"{roles[error]} and {roles[measured]}. outskirts.scan reads both as numbers."
            )
    return found


def require_valid_errors(rows: Floats, pairing: Integers, encoder: Encoder) -> None:
    for column in np.flatnonzero(pairing >= 0):
        errors = rows[:, pairing[column]]
        if (is_negative := (errors < 0) & ~np.isnan(rows[:, column])).any():
            raise ValueError(
                f"The error column {encoder.name_of(pairing[column])!r} holds "
                f"{errors[is_negative][0]:g}, but errors are 0 or more. If that stands for a "
                "blank, name it in `missing=`."
            )
