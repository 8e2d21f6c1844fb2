"""Fits the context transforms that a table allows, each with every feature that it could give."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from outskirts import _core
from outskirts._base.types import Floats
from outskirts.tables.casting import MOST_KEYS, Cast
from outskirts.tables.clock import Clock
from outskirts.tables.context import NO_VERDICTS, Context
from outskirts.tables.keys import MOST_CATEGORIES, Key
from outskirts.tables.transforms.activity import Activity
from outskirts.tables.transforms.base import EVIDENCE, ORDINARY, Use
from outskirts.tables.transforms.contextual import Contextual
from outskirts.tables.transforms.peers import Peers
from outskirts.tables.windows import Extent, windows_for

# So many entities have a history, each with so many quantities and partners; and so many pairs of
# a key and a quantity have peers.
_MOST_HISTORIES, _MOST_TRACKED, _MOST_PARTNERS, _MOST_PEERS = 4, 3, 3, 8
# A key must narrow a quantity to this share of its spread. A category has to do better, since the
# detector sees it anyway.
_ENTITY_NARROWING, _CATEGORY_NARROWING = 0.85, 0.5
_CATEGORY_SHARE = 0.02  # of a column's weight, for the same reason
# The weights of a history's deviations. That of a quantity is at least this.
_WEIGHTS = {"burst": 0.15, "spree": 0.15, "rush": 0.06, "repeat": 0.03, "novelty": 0.02}
_LEAST_QUANTITY_WEIGHT = 0.15
# A rare key is unusual, unless there are so many that new ones must be common.
_MOST_FIXED_KEYS = 1_000


class Found(NamedTuple):
    """A quantity, as the core describes it."""

    column: int
    divisor: int | None
    knee: float
    spread: float
    narrowing: float


def deviation(weight: float) -> Use:
    return Use(False, True, float(weight))


@dataclass
class Candidates:
    """`verdicts` is empty unless there are flags to learn from."""

    cast: Cast
    context: Context
    records: Floats
    verdicts: Floats

    def peers(self, with_history: list[str]) -> Iterator[Contextual]:
        cast, by_key = self.cast, dict[str, list[Found]]()
        keys = [key for key in self._by_breadth() if key.name not in with_history][:MOST_KEYS]
        pairs = [(found, key.name) for key in keys for found in self._narrowed_by(key.name)]
        weights: dict[tuple[str, Found], float] = {}
        seen: set[frozenset[int | None]] = set()
        for found, name in sorted(pairs, key=lambda pair: pair[0].narrowing)[:_MOST_PEERS]:
            by_key.setdefault(name, []).append(found)
            # The key that narrows it most has the say, and a ratio has it for its parts.
            parts = frozenset(found[:2]) - {None}
            weights[name, found] = 0 if any(parts <= other for other in seen) else _weight(found)
            if found.divisor is None and name not in cast.schema.entities:
                weights[name, found] *= _CATEGORY_SHARE
            seen.add(parts)
        # Where rows have times, a flag may count only once it has arrived.
        verdicts = self.verdicts if cast.schema.time is None else NO_VERDICTS
        for key in keys:
            quantities, uses = by_key.get(key.name, []), dict[str, Use]()
            for at, found in enumerate(quantities):
                uses[f"deviation{at}"] = deviation(weights[key.name, found])
                uses |= {f"{kind}{at}": EVIDENCE for kind in ("gap", "spread", "nearest")}
            if key.size > MOST_CATEGORIES:
                is_fixed = key.size <= _MOST_FIXED_KEYS and cast.schema.time is None
                uses |= {"size": EVIDENCE, "rarity": ORDINARY if is_fixed else EVIDENCE}
            if len(verdicts) and (key.name in cast.schema.entities or key.size > 48):
                uses |= dict.fromkeys(["flag_rate", "flag_share", "verdict_share"], EVIDENCE)
            if len(verdicts) or any(use.weight or use.is_described for use in uses.values()):
                if not uses:
                    continue
                place = self.context.places[key.name]
                model = _core.context.Peers(self.records, place, [*quantities], verdicts, cast.run)
                yield Peers(model, uses, key.name, self._names_of(quantities))

    def activities(
        self, clock: Clock, extent: Extent, delay: float, machine: str | None
    ) -> Iterator[Activity]:
        entities = self._distinct_entities(machine)
        for key in entities:
            is_first = key is entities[0]
            # Most of all the one whose rows spread over most values: the card, more than the shop.
            is_named = key.name in (self.cast.overrides.entity or ())
            share = max(key.breadth / entities[0].breadth, 0.7 if is_named else 0.2)
            others = [other for other in self._by_breadth() if other.name != key.name]
            partners = [other.name for other in others if other.size > 2]
            yield self._activity(
                key,
                partners[: _MOST_PARTNERS if is_first else 1],
                is_first,
                share,
                clock,
                extent,
                delay,
            )

    def _activity(
        self,
        key: Key,
        partners: list[str],
        is_first: bool,
        share: float,
        clock: Clock,
        extent: Extent,
        delay: float,
    ) -> Activity:
        places, every = self.context.places, self._quantities_by(key.name)
        # The amount is summed even if its usual size is the same for all.
        amounts = [found for found in every if found.knee and found.divisor is None]
        first = amounts[:1] or every[:1]
        narrow = [found for found in every if found.narrowing < _ENTITY_NARROWING]
        quantities = list(dict.fromkeys(first + narrow))[:_MOST_TRACKED]
        windows, memory = windows_for(clock, extent, key.breadth, delay)
        columns = self.cast.schema.by_name
        compared = [
            at
            for n, at in places.items()
            if n not in clock.sources and columns[n].role not in ("date", "time")
        ]
        compared = compared if is_first and every else []
        model = _core.context.Activity(
            self.records,
            places[key.name],
            windows,
            delay,
            [*quantities],
            [places[name] for name in partners],
            compared,
            extent.retention(memory, 10),
            self.cast.run,
        )
        blank = Activity(
            model, {}, key.name, self._names_of(quantities), partners, clock, windows, memory, delay
        )
        absent = {"sum", "spree"} if not amounts else set()
        absent |= {"repeat"} if not compared else set()
        absent |= {"rush", "count0", "sum0"} if windows[0] <= clock.resolution else set()
        weights = _WEIGHTS | {
            f"deviation{at}": max(_weight(found), _LEAST_QUANTITY_WEIGHT)
            for at, found in enumerate(quantities)
        }
        weights["spree"] = max(weights["spree"], 0.7 * weights.get("deviation0", 0))
        uses = {}
        for measure in blank.wordings(columns):
            stem = measure.rstrip("0123456789")
            if absent.isdisjoint([measure, stem]):
                uses[measure] = deviation(share * weights.get(measure, weights.get(stem, 0)))
        return replace(blank, uses=uses)

    def _by_breadth(self) -> list[Key]:
        """Of a code and its description, only one."""
        chosen: dict[int, Key] = {}
        for key in sorted(self.cast.keys.values(), key=lambda key: (-key.breadth, key.name)):
            chosen.setdefault(key.pattern, key)
        return list(chosen.values())

    def _distinct_entities(self, machine: str | None) -> list[Key]:
        entities = set(self.cast.schema.entities) - {machine}
        keys = [key for key in self._by_breadth() if key.name in entities and key.size < key.rows]
        return keys[: max(_MOST_HISTORIES, len(self.cast.overrides.entity or ()))]

    def _quantities_by(self, key: str) -> list[Found]:
        places = self.context.places
        numbers = [places[name] for name in self.cast.numbers]
        return [
            Found(*each)
            for each in _core.context.quantities_by(
                self.records, places[key], numbers, self.cast.run
            )
        ]

    def _narrowed_by(self, key: str) -> list[Found]:
        most = _ENTITY_NARROWING if key in self.cast.schema.entities else _CATEGORY_NARROWING
        return [found for found in self._quantities_by(key) if found.narrowing < most]

    def _names_of(self, quantities: list[Found]) -> list[list[str]]:
        names = {place: name for name, place in self.context.places.items()}
        return [[names[place] for place in found[:2] if place is not None] for found in quantities]


def _weight(found: Found) -> float:
    """A ratio was chosen for being steady, and no other member sees it."""
    return max(1 - found.narrowing**2, 0) if found.divisor is None else 1
