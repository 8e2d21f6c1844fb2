"""A row beside the training rows of its key."""

from collections.abc import Mapping

from outskirts import _core
from outskirts._base.wording import counted
from outskirts._storage.registry import record
from outskirts.tables.columns import Column, format_number
from outskirts.tables.transforms.contextual import Contextual, Facts, Quantity, Wording, entity_name

_LEAST_DEVIATION = 1.5  # that is worth a reason


@record
class Peers(Contextual):
    """Each of the `quantities` is a column, or a column and its divisor."""

    model: _core.context.Peers
    key: str
    quantities: list[list[str]]

    @property
    def sources(self) -> list[str]:
        return [self.key, *(name for names in self.quantities for name in names)]

    def wordings(self, columns: Mapping[str, Column]) -> dict[str, Wording]:
        key = self.key

        def size(facts: Facts) -> str:
            rows = facts.measures["size"]
            shown = f"{rows:,.0f} rows" if rows > 1 else "no other row"
            return f"{entity_name(key, facts.cell)} has {shown}"

        def record(facts: Facts) -> str:
            flags, verdicts = (int(facts.measures[name]) for name in ("flags", "verdicts"))
            who, among = entity_name(key, facts.cell), counted(verdicts, "other labelled row")
            return f"{who} has {counted(flags, 'flag')} in {among}" if flags else ""

        found = {"size": Wording(f"{key} (rows)", key, ("size",), size, format_number)}
        found["rarity"] = Wording(f"{key} (rarity)", key, ("size",), size)
        for measure in ("flag_rate", "flag_share", "verdict_share"):
            name = f"{key} ({measure.replace('_', ' ')})"
            found[measure] = Wording(name, key, ("flags", "verdicts"), record)
        for at, names in enumerate(self.quantities):
            kinds = ["deviation", "gap", "spread", "nearest"]
            found |= against_usual(Quantity.of(names, columns), at, key, kinds, "for its")
        return found


def against_usual(
    quantity: Quantity, at: int, key: str, kinds: list[str], link: str
) -> dict[str, Wording]:
    """The measures of one quantity, which all have one reason. The first kind has no suffix."""
    needs = f"value{at}", f"usual{at}", f"deviation{at}"

    def tell(facts: Facts) -> str:
        value, usual, deviation = (facts.measures[need] for need in needs)
        if abs(deviation) < _LEAST_DEVIATION:
            return ""
        return quantity.against(value, usual, entity_name(key, facts.cell))

    stem = f"{quantity.name} {link} {key}"
    names = [stem, *(f"{stem} ({kind})" for kind in kinds[1:])]
    return {
        f"{kind}{at}": Wording(name, quantity.source, needs, tell)
        for kind, name in zip(kinds, names, strict=True)
    }
