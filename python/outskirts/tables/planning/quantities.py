"""The numbers that a key holds steady."""

from typing import NamedTuple

from outskirts import _core
from outskirts._base.types import Floats
from outskirts.tables.context import Context
from outskirts.tables.planning.casting import Cast

# A key is worth comparing a quantity within if it narrows it to this share of its spread.
NARROW = 0.85
# A column that it narrows to this share is the key's own attribute, as a customer's age is.
_FIXED, _FIXED_WEIGHT = 0.02, 0.03


class Found(NamedTuple):
    """A quantity, as the core describes it."""

    column: int
    divisor: int | None
    knee: float
    spread: float
    narrowing: float

    @property
    def is_attribute(self) -> bool:
        return self.divisor is None and self.narrowing <= _FIXED

    @property
    def weight(self) -> float:
        """As a deviation. A ratio was chosen for being steady, and no other member sees it."""
        if self.divisor is not None:
            return 1.0
        return _FIXED_WEIGHT if self.is_attribute else max(1 - self.narrowing**2, 0.0)

    def names(self, context: Context) -> list[str]:
        names = {place: name for name, place in context.places.items()}
        return [names[place] for place in (self.column, self.divisor) if place is not None]


def quantities_by(key: str, cast: Cast, context: Context, records: Floats) -> list[Found]:
    """The narrowest first, but attributes last."""
    numbers = [context.places[name] for name in cast.numbers]
    found = _core.context.quantities_by(records, context.places[key], numbers, cast.run)
    return sorted((Found(*each) for each in found), key=lambda each: each.is_attribute)
