"""What the transforms share that set a row beside other rows."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

from outskirts._base.types import Floats, Run
from outskirts._base.wording import printable
from outskirts._storage.registry import record, require_fit
from outskirts.io.spelling import text_of
from outskirts.tables.columns import Column, format_number
from outskirts.tables.transforms.base import Cell, Display, Feature, Use


class Facts(NamedTuple):
    """What a reason is made from."""

    measures: Mapping[str, float]
    cell: Cell


class Wording(NamedTuple):
    """How one measure is shown."""

    name: str
    source: str
    needs: tuple[str, ...]  # the measures that `tell` reads
    tell: Callable[[Facts], str]  # empty where there is nothing to remark on
    display: Display | None = None  # if the measure has units


class Quantity(NamedTuple):
    """A column of numbers or a ratio of two, for reasons."""

    name: str
    source: str
    display: Display

    @classmethod
    def of(cls, names: list[str], columns: Mapping[str, Column]) -> Quantity:
        display = columns[names[0]].display if len(names) == 1 else format_number
        return cls(" per ".join(names), names[0], display)

    def roughly(self, value: float) -> str:
        return self.display(float(f"{value:.3g}"))

    def against(self, value: float, usual: float, whose: str) -> str:
        """As in "amount 1,240 is 6 times card-17's usual 205"."""
        start = f"{self.name} {self.display(value)}"
        ratio = abs(value) / usual if usual > 0 else 1
        if ratio >= 2:
            relation = f"{format_number(float(f'{ratio:.2g}'))} times"
        elif ratio < 0.01:
            relation = "under 1% of"
        elif ratio <= 0.5 and value > 0:
            relation = f"{format_number(float(f'{100 * ratio:.2g}'))}% of"
        else:  # rounding could hide a small difference
            side = "above" if value > usual else "below"
            return f"{start} is {side} {whose}'s usual {self.display(usual)}"
        return f"{start} is {relation} {whose}'s usual {self.roughly(usual)}"


def entity_name(key: str, cell: Cell) -> str:
    """ "card-17" speaks for itself, and "88" becomes "terminal 88"."""
    text = printable(text_of(cell(key)), 40)
    if not text:
        return f"a blank {key}"
    return text if not text.isdigit() and sum(map(str.isalpha, text)) > 2 else f"{key} {text}"


@record
class Contextual:
    """The core's `model` yields named measures, of which those in `uses` are features.

    Its output is those features, and then the further details that their reasons need.
    """

    remembers: ClassVar[bool] = False  # whether the model is a history

    model: Any
    uses: dict[str, Use]

    @property
    def sources(self) -> list[str]:
        """The columns that its reasons name."""
        raise NotImplementedError

    def wordings(self, columns: Mapping[str, Column]) -> dict[str, Wording]:
        """For each measure that can be a feature."""
        raise NotImplementedError

    def measure(self, records: Floats, cells: Cell, wanted: list[int], run: Run) -> Floats:
        """`cells` gives a column's raw cells."""
        return self.model.measure(records, wanted, run)  # type: ignore[no-any-return]

    def is_worth_learning(self, measure: str, telling: Mapping[str, Any]) -> bool:
        """`telling` says of each measure whether it tells of the flags by itself."""
        return bool(telling[measure])

    def details(self, columns: Mapping[str, Column]) -> list[str]:
        wordings = self.wordings(columns)
        needs = dict.fromkeys(need for name in self.uses for need in wordings[name].needs)
        return [need for need in needs if need not in self.uses]

    @cached_property
    def feature_outputs(self) -> list[int]:
        return [self.places[name] for name in self.uses]

    def outputs(self, columns: Mapping[str, Column]) -> list[int]:
        return self.feature_outputs + [self.places[name] for name in self.details(columns)]

    @cached_property
    def places(self) -> dict[str, int]:
        return {name: at for at, name in enumerate(self.model.names())}

    def features(
        self, columns: Mapping[str, Column], first: int, first_detail: int
    ) -> list[Feature]:
        wordings = self.wordings(columns)
        places = {name: (0, at) for at, name in enumerate(self.uses, first)}
        places |= {name: (1, at) for at, name in enumerate(self.details(columns), first_detail)}

        def feature(wording: Wording, use: Use) -> Feature:
            needs = [(need, *places[need]) for need in wording.needs]

            def tell(row: list[float], details: list[float], cell: Cell) -> str:
                parts = row, details
                return wording.tell(Facts({n: parts[part][at] for n, part, at in needs}, cell))

            about = wording.name, wording.source, wording.display or format_number
            return Feature(*about, use=use, tell=tell, has_units=wording.display is not None)

        return [feature(wordings[name], use) for name, use in self.uses.items()]

    def check(self) -> None:
        require_fit(self.uses.keys() <= self.places.keys())
