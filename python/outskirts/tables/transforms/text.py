"""Free text and names."""

from collections.abc import Mapping

import numpy as np

from outskirts import _core
from outskirts._base.types import Floats, Integers, Run
from outskirts._base.wording import counted, printable
from outskirts._storage.registry import record
from outskirts.io.cells import Cells, as_list, distinct
from outskirts.io.spelling import text_of
from outskirts.tables.columns import Column, KeyColumn
from outskirts.tables.transforms.base import Cell
from outskirts.tables.transforms.contextual import Contextual, Facts, Wording


@record
class Text(Contextual):
    """The text of one `column`."""

    model: _core.context.TextModel
    column: KeyColumn

    @property
    def sources(self) -> list[str]:
        return [self.column.name]

    def measure(self, records: Floats, cells: Cell, wanted: list[int], run: Run) -> Floats:
        texts, codes = plain_texts(self.column, cells(self.column.name))
        return self.model.measure(texts, wanted, run)[codes]

    def wordings(self, columns: Mapping[str, Column]) -> dict[str, Wording]:
        name = self.column.name

        def quoted(facts: Facts) -> str:
            text = printable(text_of(facts.cell(name)), 40)
            return f'{name} "{text}"' if text else f"a blank {name}"

        def likeness(facts: Facts) -> str:
            return f"{quoted(facts)} reads like the flagged rows"

        def rarity(facts: Facts) -> str:
            return f"{quoted(facts)} reads unlike the other rows"

        def length(facts: Facts) -> str:
            return f"{quoted(facts)} has {counted(int(facts.measures['length']), 'character')}"

        return {
            "likeness": Wording(f"{name} (likeness)", name, (), likeness),
            "rarity": Wording(f"{name} (rarity)", name, (), rarity),
            "length_gap": Wording(f"{name} (length)", name, ("length",), length),
        }


def plain_texts(column: KeyColumn, cells: Cells) -> tuple[list[bytes], Integers]:
    """The different texts as the core reads them, and each row's position among them."""
    if isinstance(cells, list):  # of one row
        return list(map(column.spelling, cells)), np.arange(len(cells))
    values, codes = distinct(cells)
    return list(map(column.spelling, as_list(values))), codes
