"""Why a flag is probably wrong: where its row is like the normal rows, and unlike the flagged."""

from typing import NamedTuple

import numpy as np

from outskirts._base.types import Floats, Integers, Mask
from outskirts._reasons import raw_cells, stated
from outskirts.findings.preparation import Prepared
from outskirts.tables.sample import spread

_MOST_CELLS = 2
# A cell is worth telling if it is this many times as common among normal rows. One that is rare
# among those too does not speak for the row, so the flags' share counts as a little more.
_LEAST_RATIO, _ADDED_SHARE = 1.5, 0.02
_SIDES = "as low", "as high", "the same"


class _Shares(NamedTuple):
    """For each of some values, the shares of both kinds of row that are on its side."""

    sides: Integers
    flagged: Floats
    normal: Floats


def evidence_against(
    doubted: Integers, prepared: Prepared, is_flagged: Mask, probabilities: Floats, scores: Floats
) -> list[str]:
    """A sentence for each of the `doubted` rows, which are set beside the labels that hold."""
    flags, others = (
        (rows := np.flatnonzero(among))[spread(len(rows))]
        for among in (is_flagged & (probabilities > 0.5), ~is_flagged & (probabilities <= 0.5))
    )
    higher = 1 - _counted(scores[doubted], scores[others])[0]
    found = [f"{share:.0%} of the normal rows score higher" for share in higher.tolist()]
    if not (len(flags) and len(others)):
        return found
    schema, each = prepared.schema, np.arange(len(doubted))

    def shares_in(column: int) -> _Shares:
        own, *both = (prepared.rows[rows, column] for rows in (doubted, flags, others))
        flagged, normal = (_counted(own, cells) for cells in both)
        is_matched = np.isnan(own) | schema.features[column].is_categorical
        sides = np.where(is_matched, 2, flagged[1] < flagged[0])
        return _Shares(sides, flagged[sides, each], normal[sides, each])

    shares = [shares_in(column) for column in range(schema.count)]
    ratios = np.array([s.normal / (s.flagged + 1 / len(flags) + _ADDED_SHARE) for s in shares])
    sources = np.unique([feature.source for feature in schema.features], return_inverse=True)[1]
    cells = raw_cells(schema, prepared.table, doubted)
    for _ in range(_MOST_CELLS):
        best = ratios.argmax(axis=0)
        for at in np.flatnonzero(ratios[best, each] >= _LEAST_RATIO).tolist():
            column = int(best[at])
            side, flagged, normal = (part[at] for part in shares[column])
            told = stated(schema, column, float(prepared.rows[doubted[at], column]), cells[at])
            found[at] += (
                f"; {told} ({_SIDES[side]} in {normal:.0%} of the normal rows, and {flagged:.0%} "
                "of the sound flags)"
            )
        ratios[sources[:, None] == sources[best]] = 0
    return found


def _counted(values: Floats, among: Floats) -> Floats:
    """For each value, the shares of `among` that are at most it, at least it, and equal to it."""
    ordered = np.sort(among)  # blanks go last, and count as equal
    first, end = np.searchsorted(ordered, values), np.searchsorted(ordered, values, "right")
    filled = np.count_nonzero(~np.isnan(ordered))
    return np.array([end, filled - first, end - first]) / max(len(ordered), 1)
