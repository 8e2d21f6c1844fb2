"""A reading beside those just before it."""

import math
from collections.abc import Mapping

from outskirts import _core
from outskirts._storage.registry import record, require_fit
from outskirts.tables.columns import Column
from outskirts.tables.transforms.contextual import Contextual, Facts, Wording, entity_name


@record
class Series(Contextual):
    """The `sensors` of each machine in `key`, or of the only one, which are read every `gap`."""

    remembers = True

    model: _core.context.Series
    key: str | None
    sensors: list[str]
    gap: float

    @property
    def sources(self) -> list[str]:
        return [*filter(None, [self.key]), *self.sensors]

    @property
    def spoken_for(self) -> list[str]:
        """The columns whose own values no longer count as unusual."""
        sensors = [name for at, name in enumerate(self.sensors) if f"change{at}" in self.uses]
        return [*filter(None, [self.key]), *sensors]

    def wordings(self, columns: Mapping[str, Column]) -> dict[str, Wording]:
        found: dict[str, Wording] = {}
        for at, name in enumerate(self.sensors):
            found |= self._of_sensor(columns[name], at)
        return found

    def check(self) -> None:
        super().check()
        require_fit(0 < self.gap < 1e300)

    def _of_sensor(self, column: Column, at: int) -> dict[str, Wording]:
        def wording(about: str, pattern: str, *kinds: str) -> Wording:
            needs = tuple(f"{kind}{at}" for kind in kinds)

            def tell(facts: Facts) -> str:
                owner = f"{entity_name(self.key, facts.cell)}'s " if self.key else ""
                values = [facts.measures[need] for need in needs]
                if math.isnan(values[0]):
                    return f"{owner}{column.name} is blank"
                return (
                    f"{owner}{column.name} {pattern.format(*map(column.display, values), *values)}"
                )

            return Wording(f"{column.name} ({about})", column.name, needs, tell)

        latest = f"averages {{0}} in its last {_core.context.RECENT_ROWS} readings (usually {{1}})"
        return {
            f"change{at}": wording("change", "= {0} (expected {1})", "value", "foretold"),
            f"shift{at}": wording("recent mean", latest, "mean", "usual"),
            f"stuck{at}": wording("stuck", "has been {0} for {3:.0f} readings", "value", "run"),
        }
