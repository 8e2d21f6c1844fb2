"""Which of a table's columns hold the errors of which others."""

from collections.abc import Sequence

import numpy as np

from outskirts._inputs import Columns
from outskirts._native import Floats, Integers
from outskirts._parameters import Rule
from outskirts.tables.cells import name_key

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
        shown = ", ".join(f"{name!r:.40}" for name in names[:12]) + ", ..." * (len(names) > 12)
        raise ValueError(
            f"errors={pattern!r} pairs no columns. With {{}} replaced by one column's name, it "
            f"must give another's. The columns are {shown}."
        )
    return pairs


def error_columns(pattern: str | None, columns: Columns) -> Integers:
    """For each column, the position of its error column, or -1."""
    found = np.full(columns.count, -1, np.int64)
    if pattern is None:
        return found
    if columns.names is None:
        raise ValueError(
            f"errors={pattern!r} pairs columns by name, but X has no names. Pass a data frame, or "
            "an UncertainArray with errors=None."
        )
    position = {name: column for column, name in enumerate(columns.names)}
    roles = (
        dict.fromkeys(columns.names, "number") if columns.schema is None else columns.schema.roles
    )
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


def paired_errors(rows: Floats, pairing: Integers, typical: Floats, columns: Columns) -> Floats:
    """Each cell's error. A blank one counts as its column's `typical` error."""
    errors = np.zeros(rows.shape)
    for column in np.flatnonzero(pairing >= 0):
        source = pairing[column]
        cells = np.where(np.isnan(rows[:, source]), typical[source], rows[:, source])
        cells[np.isnan(rows[:, column])] = 0
        if (cells < 0).any():
            raise ValueError(
                f"The error column {columns.name_of(source)!r} holds {cells[cells < 0][0]:g}, but "
                "errors are 0 or more. If that stands for a blank, pass it to --missing."
            )
        errors[:, column] = cells
    return errors
