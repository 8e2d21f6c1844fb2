"""The columns of results. Programs may read them by position, so new ones go last."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from outskirts._base.types import Floats, Integers
from outskirts.findings.preparation import Prepared
from outskirts.io.cells import Cells
from outskirts.io.spelling import name_key
from outskirts.io.table import unused_name
from outskirts.pipeline import Answers

_OWN_NAMES = {"row", "score", "p value", "outlier", "label", "probability", "reasons", "episode"}


def first_columns(
    numbers: Integers, id_name: str | None, ids: Cells, answers: Answers
) -> dict[str, Any]:
    """What every output starts with. `numbers` count the rows from 1."""
    columns: dict[str, Any] = {"row": numbers}
    if id_name is not None:
        columns[f"{id_name} (id)" if name_key(id_name) in _OWN_NAMES else id_name] = ids
    return columns | dict(zip(("score", "p_value", "outlier"), answers, strict=True))


def added(columns: dict[str, Any], more: Mapping[str, Any]) -> dict[str, Any]:
    """A new column takes the name of no other, nor one that means something else in an output."""
    for name, cells in more.items():
        columns[unused_name(name, columns.keys() | {"p_value", *_OWN_NAMES})] = cells
    return columns


class Remarks(NamedTuple):
    """Text for a few rows."""

    rows: Integers
    texts: Sequence[str]


@dataclass
class _Coded:
    texts: Sequence[str]
    codes: Integers  # each row's position among them

    @cached_property
    def in_arrow(self) -> Any:
        from outskirts.io.arrow import text_array

        return text_array(self.texts)

    @classmethod
    def of(cls, remarks: Remarks, n_rows: int) -> _Coded:
        codes = np.zeros(n_rows, np.int64)
        codes[remarks.rows] = 1 + np.arange(len(remarks.rows))
        return cls(["", *remarks.texts], codes)

    @classmethod
    def of_numbers(cls, numbers: Integers) -> _Coded:
        """0 is a blank."""
        return cls(["", *map(str, range(1, numbers.max() + 1))], numbers)


class Output:
    """A scan's columns, for any of its rows."""

    def __init__(
        self,
        prepared: Prepared,
        answers: Answers,
        probabilities: Floats | None,
        *,
        reasons: Remarks,
        evidence: Remarks,
        episodes: Integers | None,
        groups: Integers,
    ) -> None:
        labels, n_rows = prepared.labels, len(groups)
        verdicts = Remarks(np.array(list(prepared.verdicts), int), list(prepared.verdicts.values()))
        self._prepared, self._answers = prepared, answers
        self._middle = {
            "label": labels and _Coded(labels.texts, labels.codes),
            "probability": probabilities,
            "reasons": _Coded.of(reasons, n_rows),
            "episode": None if episodes is None else _Coded.of_numbers(episodes),
        }
        self._last = {
            "group": _Coded.of_numbers(groups),
            "checked": labels and prepared.is_checked,
            "evidence": labels and _Coded.of(evidence, n_rows),
            "verdict": _Coded.of(verdicts, n_rows) if prepared.verdicts else None,
        }

    def columns(self, rows: Integers, in_arrow: bool) -> dict[str, Any]:
        """For a writer, all text and the table's own cells are text in Arrow."""
        if in_arrow:
            from outskirts.io.arrow import as_text

        def cells(name: str) -> Cells:
            own = self._prepared.table.columns[name].take(rows)
            return as_text(own) if in_arrow else own

        def taken(column: Any) -> Cells:
            if not isinstance(column, _Coded):
                return column[rows]
            return (column.in_arrow if in_arrow else np.array(column.texts, object)).take(
                column.codes[rows]
            )

        middle, last = (
            {name: taken(column) for name, column in part.items() if column is not None}
            for part in (self._middle, self._last)
        )
        name, answers = self._prepared.schema.identifier, Answers(*map(taken, self._answers))
        first = first_columns(rows + 1, name, name and cells(name), answers)
        return added(added(first | middle, last), {n: cells(n) for n in self._prepared.carried})
