"""Notes about columns that would mislead a detector. Nothing here changes the data."""

import numpy as np

from outskirts import _core
from outskirts._base.types import Floats, Run
from outskirts._base.wording import listed
from outskirts.tables.columns import format_number
from outskirts.tables.schema import Schema


def leak_notes(rows: Floats, schema: Schema, y: Floats, run: Run) -> list[str]:
    """Columns that give the label away, as those filled in after the outcome was known do."""
    if not schema.transforms:
        return []
    found = _core.tables.find_leaks(rows, _own_columns(schema), y, schema.categorical, run)
    telling, akin = (dict.fromkeys(schema.features[at].source for at in some) for some in found)
    note = (
        f"These columns give the label away: {listed(telling)}. If they are known only after the "
        "outcome, leave them out with `ignore=`."
    )
    more = f" Check {listed(akin)} too: same form, right beside them." if akin else ""
    return [note + more] if telling else []


def placeholder_notes(rows: Floats, schema: Schema, run: Run) -> list[str]:
    """Numbers such as -200 or 999 that are common, and far from all others in their column."""
    found: dict[float, list[str]] = {}
    codes = (
        _core.tables.find_placeholders(rows, _own_columns(schema), run) if schema.transforms else ()
    )
    for code, feature in zip(codes, schema.features, strict=False):
        if not np.isnan(code) and schema.roles[feature.source] == "number":
            found.setdefault(code, []).append(feature.name)
    return [
        f"{format_number(code)} is common in {listed(names, 4)}, and far from the other values. "
        f"If it stands for a blank, pass `missing={code:.0f}`."
        for code, names in found.items()
    ]


def _own_columns(schema: Schema) -> int:
    """How many there are without the features of the context, which come last."""
    return sum(feature.tell is None for feature in schema.features)
