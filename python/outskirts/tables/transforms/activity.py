"""A row beside what its entity did before."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from outskirts import _core
from outskirts._base.wording import counted, ordinal
from outskirts._storage.registry import record, require_fit
from outskirts.tables.clock import Clock
from outskirts.tables.columns import DAY, Column, format_number
from outskirts.tables.transforms.base import Display
from outskirts.tables.transforms.contextual import Contextual, Facts, Quantity, Wording, entity_name
from outskirts.tables.transforms.peers import against_usual

_FLAG_SHARES = "latest_flags", "recent_flags"
_AGES = "last_flag_age", "first_flag_age", "verdict_age"


@record
class Activity(Contextual):
    """Rows are counted in the four `windows`. Flags are in the last three, and the `memory`."""

    remembers = True

    model: _core.context.Activity
    key: str
    quantities: list[list[str]]
    partners: list[str]
    clock: Clock
    windows: list[float]
    memory: float
    label_delay: float

    @property
    def sources(self) -> list[str]:
        return [self.key, *self.partners, *(name for names in self.quantities for name in names)]

    def wordings(self, columns: Mapping[str, Column]) -> dict[str, Wording]:
        found = self._of_pace() | self._of_flags()
        for at, names in enumerate(self.quantities):
            quantity = Quantity.of(names, columns)
            found |= against_usual(quantity, at, self.key, ["deviation", "gap"], "for the past of")
            found |= self._of_lately(quantity, at) | ({} if at else self._of_sums(quantity))
        for at, partner in enumerate(self.partners):
            found |= self._of_partner(partner, at)
        return found

    @property
    def follows_flags(self) -> bool:
        return any("flag" in measure for measure in self.uses)

    def is_worth_learning(self, measure: str, telling: Mapping[str, Any]) -> bool:
        # No flags means something else where there are no verdicts either.
        if measure == "verdict_age":
            return any(tells for name, tells in telling.items() if "flag" in name)
        return super().is_worth_learning(measure, telling)

    def check(self) -> None:
        super().check()
        spans = [*self.windows, self.memory, self.label_delay]
        require_fit(len(self.windows) == 4, all(0 <= span < 1e300 for span in spans))

    def _wording(
        self, about: str, needs: list[str], tell: Callable[..., str], display: Display | None = None
    ) -> Wording:
        """`tell` takes the entity's name, and the measures that it needs."""

        def told(facts: Facts) -> str:
            return tell(entity_name(self.key, facts.cell), *map(facts.measures.get, needs))

        return Wording(f"{self.key} ({about})", self.key, tuple(needs), told, display)

    def _age(self, span: float) -> str:
        return "none lately" if span >= self.memory else self.clock.span_text(span)

    def _within(self, window: int) -> str:
        span = self.windows[window]
        is_today = self.clock.is_dated and span == self.clock.resolution == DAY
        return "today" if is_today else f"in {self.clock.span_text(span)}"

    def _of_pace(self) -> dict[str, Wording]:
        def count(window: int, about: str, display: Display | None = None) -> Wording:
            def tell(who: str, rows: float, usual: float = math.nan) -> str:
                habit = "" if math.isnan(usual) else f"; usually {usual:,.0f}"
                told = f"{who}'s {ordinal(int(rows))} row {self._within(window)}{habit}"
                return "" if rows < 2 or rows <= usual + 0.5 else told

            needs = [f"count{window}", *["usual_count"] * (window == 1)]
            return self._wording(about, needs, tell, display)

        def idle(who: str, gap: float) -> str:
            if gap >= self.memory:
                return f"{who} had no row in the {self.clock.span_text(self.memory)} before"
            return f"{who}'s last row was {self.clock.span_text(gap)} before"

        def repeat(who: str, row: float, time: float) -> str:
            if math.isnan(time):
                return ""
            if math.isnan(row):
                return f"repeats a row of {self.clock.text(time)}"
            return f"repeats row {row:,.0f}"

        return {
            f"count{w}": count(w, f"rows {self._within(w)}", format_number) for w in range(4)
        } | {
            "rush": count(0, "rush"),
            "burst": count(1, "burst"),
            "idle": self._wording("time since its last row", ["idle"], idle, self._age),
            "repeat": self._wording("repeat", ["repeated_row", "repeated_time"], repeat),
        }

    def _of_sums(self, quantity: Quantity) -> dict[str, Wording]:
        def total(window: int, about: str, display: Display | None = None) -> Wording:
            def tell(who: str, rows: float, amount: float, most: float = 0) -> str:
                if rows < 2:
                    return ""
                before = f"; at most {quantity.roughly(most)} before" if most else ""
                adds = f"adds up to {quantity.roughly(amount)} {self._within(window)}"
                return f"{who}'s {quantity.name} {adds}{before}"

            needs = [f"count{window}", f"sum{window}", *["most_sum"] * (window == 1)]
            return self._wording(about, needs, tell, display)

        sums = {
            f"sum{w}": total(w, f"{quantity.name} {self._within(w)}", quantity.roughly)
            for w in range(4)
        }
        return sums | {"spree": total(1, "spree")}

    def _of_lately(self, quantity: Quantity, at: int) -> dict[str, Wording]:
        def tell(who: str, highest: float, usual: float) -> str:
            if not highest > usual:
                return ""
            lately = f"was {quantity.roughly(highest)} lately"
            return f"{who}'s {quantity.name} {lately}; usually {quantity.roughly(usual)}"

        needs = [f"highest{at}", f"usual{at}"]
        return {f"lately{at}": self._wording(f"{quantity.name} lately", needs, tell)}

    def _of_partner(self, partner: str, at: int) -> dict[str, Wording]:
        def many(who: str, count: float) -> str:
            return (
                f"{who} had {count:.0f} different {partner} {self._within(1)}" if count > 1 else ""
            )

        def first(facts: Facts) -> str:
            who, other = (entity_name(key, facts.cell) for key in (self.key, partner))
            return f"{other} is new for {who}" if facts.measures[f"novelty{at}"] > 0 else ""

        return {
            f"partners{at}": self._wording(
                f"values of {partner}", [f"partners{at}"], many, format_number
            ),
            f"fan{at}": self._wording(f"fan of {partner}", [f"partners{at}"], many),
            f"novelty{at}": Wording(
                f"{self.key} (new {partner})", partner, (f"novelty{at}",), first
            ),
        }

    def _of_flags(self) -> dict[str, Wording]:
        spans = [min(span, self.memory - self.label_delay) for span in (*self.windows[1:], 1e300)]

        def tell(who: str, time: float, *counts: float) -> str:
            if not counts[-1]:
                return ""
            # The shortest span that holds half of the flags.
            at = next(at for at, count in enumerate(counts) if 2 * count >= counts[-1])
            span, end = self.clock.span_text(spans[at]), self.clock.text(time - self.label_delay)
            return f"{who} had {counted(int(counts[at]), 'flag')} in the {span} to {end}"

        needs = ["time", *(f"flags{at}" for at in range(4))]
        found = {name: self._wording(name.replace("_", " "), needs, tell) for name in _FLAG_SHARES}
        for name in _AGES:
            found[name] = self._wording(name.replace("_", " "), needs, tell, self._age)
        for at, span in enumerate([*map(self.clock.span_text, spans[:3]), "memory"]):
            found[f"flags{at}"] = self._wording(f"flags in {span}", needs, tell, format_number)
            found[f"flag_rate{at}"] = self._wording(f"flag rate in {span}", needs, tell)
        return found
