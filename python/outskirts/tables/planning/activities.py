"""Which entities get a history, and what each keeps track of."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from outskirts import _core
from outskirts._base.types import Floats
from outskirts.tables.clock import Clock
from outskirts.tables.context import Context
from outskirts.tables.planning.casting import Cast
from outskirts.tables.planning.keys import Key
from outskirts.tables.planning.quantities import NARROW, Found, quantities_by
from outskirts.tables.planning.windows import Extent, windows_for
from outskirts.tables.transforms.activity import Activity
from outskirts.tables.transforms.base import deviation

# So many inferred entities have a history, each with so many quantities. The first has so many
# partners, and the others one.
_MOST_HISTORIES, _MOST_TRACKED, _MOST_PARTNERS = 4, 4, 3
_EVENT_CELLS = 10  # about
# The weights of the deviations. A spree has at least this share of its amount's.
_WEIGHTS = {
    "deviation": 0.15,
    "burst": 0.15,
    "spree": 0.15,
    "rush": 0.06,
    "repeat": 0.03,
    "fan": 0.03,
    "novelty": 0.02,
}
_SPREE_SHARE = 0.7
# The entity with the most breadth has all that weight: the card, more than the shop. The others
# have it in proportion, but at least this share if they are inferred, and if they are named.
_LEAST_SHARE, _LEAST_NAMED_SHARE = 0.2, 0.7


@dataclass
class Activities:
    cast: Cast
    context: Context
    records: Floats
    clock: Clock
    extent: Extent
    label_delay: float

    def fit(self, machine: str | None, has_flags: bool) -> Iterator[Activity]:
        """A series speaks for its `machine`, of which only the flags are still to be followed."""
        named, entities = self.cast.overrides.entity or [], self.cast.schema.entities
        keys = [
            key for key in self.cast.distinct_keys if key.name in entities and key.size < key.rows
        ]
        actors = [key for key in keys if key.name != machine][: max(_MOST_HISTORIES, len(named))]
        for key in actors:
            least = _LEAST_NAMED_SHARE if key.name in named else _LEAST_SHARE
            yield self._activity(key, max(key.breadth / actors[0].breadth, least), key is actors[0])
        yield from (
            self._activity(key, 0, False) for key in keys if key.name == machine and has_flags
        )

    def _activity(self, key: Key, share: float, is_first: bool) -> Activity:
        places, columns = self.context.places, self.cast.schema.by_name
        quantities = _tracked(quantities_by(key.name, self.cast, self.context, self.records))
        others = (
            other.name for other in self.cast.distinct_keys if other != key and other.size > 2
        )
        partners = list(others)[: _MOST_PARTNERS if is_first else 1]
        # Rows without a quantity repeat one another all the time.
        compared = [
            place
            for name, place in places.items()
            if is_first and quantities and name not in self.clock.sources
            if columns[name].role not in ("date", "time")
        ]
        windows, memory = windows_for(self.clock, self.extent, key.breadth, self.label_delay)
        model = _core.context.Activity(
            self.records,
            places[key.name],
            windows,
            self.label_delay,
            [*quantities],
            [places[name] for name in partners],
            compared,
            self.extent.retention(memory, _EVENT_CELLS),
            self.cast.run,
        )
        names = [found.names(self.context) for found in quantities]
        spans = self.clock, windows, memory, self.label_delay
        unused = Activity(model, {}, key.name, names, partners, *spans)

        absent = set[str]() if compared else {"repeat"}
        if not quantities or quantities[0].divisor is not None:
            absent |= {"sum", "spree"}
        if windows[0] <= self.clock.resolution:
            absent |= {"rush", "count0", "sum0"}
        uses = {
            measure: deviation(share * _weight(measure, quantities))
            for measure in unused.wordings(columns)
            if absent.isdisjoint([measure, _stem(measure)])
        }
        return replace(unused, uses=uses)


def _tracked(quantities: list[Found]) -> list[Found]:
    """First the amount, even if its usual size is the same for all: the one that varies most."""
    columns = [found for found in quantities if found.divisor is None and not found.is_attribute]
    amount = max((found for found in columns if found.knee), key=lambda f: f.spread, default=None)
    narrow = [found for found in quantities if found.narrowing < NARROW]
    return list(dict.fromkeys([*([amount] if amount else columns[:1]), *narrow]))[:_MOST_TRACKED]


def _stem(measure: str) -> str:
    return measure.rstrip("0123456789")


def _weight(measure: str, quantities: list[Found]) -> float:
    least = _WEIGHTS.get(_stem(measure), 0)
    if _stem(measure) == "deviation":
        found = quantities[int(measure[-1])]
        return found.weight if found.is_attribute else max(found.weight, least)
    return max(least, _SPREE_SHARE * quantities[0].weight) if measure == "spree" else least
