"""Rows for a spreadsheet, with an empty verdict column."""

from collections.abc import Sequence

import numpy as np

from outskirts._base.types import PathLike
from outskirts._results import Row
from outskirts.io.arrow import as_text, text_array
from outskirts.io.spelling import name_key
from outskirts.io.table import Table
from outskirts.io.writers import write_batches
from outskirts.verdicts.entries import Entry
from outskirts.verdicts.keys import RowKeys


def write_sheet(
    path: PathLike, rows: Sequence[Row], queue: str, table: Table, keys: RowKeys
) -> None:
    positions = np.array([row.row - 1 for row in rows], np.int64)
    names, blank = keys.names_of(positions), text_array([""] * len(rows))
    first = {
        "key": text_array([key for key, _ in names]),
        "verdict": blank,
        "note": blank,
        "row": positions + 1,
        "reasons": text_array([row.evidence or row.reasons for row in rows]),
    }
    last = {
        "queue": text_array([queue] * len(rows)),
        "fingerprint": text_array([fingerprint for _, fingerprint in names]),
    }
    # The table's own "time" or "verdict" must not be read back as the reviewer's.
    own = {*first, *Entry._fields}
    cells = {
        f"{name} (table)" if name_key(name) in own else name: as_text(column.take(positions))
        for name, column in table.columns.items()
    }
    write_batches(path, [first | cells | last])
