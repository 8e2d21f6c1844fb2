"""From a training table to its schema and its rows, with whatever context the table has."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from outskirts import _core
from outskirts._base.types import Floats, Integers, Run
from outskirts._base.wording import Tally
from outskirts.io.table import Table
from outskirts.tables.candidates import Candidates, deviation
from outskirts.tables.casting import Cast
from outskirts.tables.clock import delay_in
from outskirts.tables.context import LOCAL_TIME, NO_VERDICTS, TIME, Context
from outskirts.tables.encoder import Encoded
from outskirts.tables.inference import Overrides, infer_schema, nothing_varies
from outskirts.tables.labels import LabelCoding
from outskirts.tables.readings import find_readings, fit_series
from outskirts.tables.schema import Schema
from outskirts.tables.transforms.base import EVIDENCE, Use
from outskirts.tables.transforms.contextual import Contextual
from outskirts.tables.transforms.text import Text, plain_texts
from outskirts.tables.transforms.values import Reading, Value
from outskirts.tables.windows import Extent

# What a method makes of context: nothing; columns like any other; or each feature by its `Use`.
Taking: TypeAlias = Literal["none", "columns", "uses"]

_FEWEST_TEXTS = 20
_RARITY_WEIGHT, _LENGTH_WEIGHT = 0.08, 0.02
# The learners get this many context features at most, chosen on this many rows and as many flags.
_MOST_LEARNED, _CHOOSING_ROWS = 32, 20_000
# A method that takes plain columns averages a deviation away, unless it has this weight.
_TELLING_WEIGHT = 0.3


class Whole(NamedTuple):
    """A table too large for one machine, of which the training rows are this `share`.

    `remembered` fills a schema's histories from all of it. For each of them, it returns every
    measure of the records that it is given.
    """

    share: float
    remembered: Callable[[Schema, Floats], list[Floats]]


class Teaching(NamedTuple):
    """What a fit has beside its table."""

    taking: Taking
    y: Floats | None = None
    coding: LabelCoding | None = None
    whole: Whole | None = None


def suits_any_method(use: Use, learns: bool = True) -> bool:
    return use.is_described or (learns and use.is_learned) or use.weight >= _TELLING_WEIGHT


def fit_schema(
    table: Table, overrides: Overrides, teaching: Teaching, notes: list[str], run: Run
) -> Encoded:
    inferred, unreadable = infer_schema(table, overrides, notes), Tally("cell")
    schema, encoded = inferred.schema, None
    if teaching.taking != "none":
        fitting = _Fitting(Cast.of(table, inferred, overrides, notes, run), teaching)
        encoded = fitting.encoded(unreadable)
        schema = fitting.cast.schema
    if encoded is None:
        if not schema.transforms:
            raise nothing_varies(schema.roles)
        unreadable = Tally("cell")
        encoded = schema.encode_table(table, unreadable)
    notes += unreadable.notes()
    return encoded if encoded.times is not None else encoded._replace(times=inferred.times)


class _Fitting:
    def __init__(self, cast: Cast, teaching: Teaching) -> None:
        self.cast, self.teaching, y = cast, teaching, teaching.y
        self.flagged = np.empty(0, np.int64) if y is None else np.flatnonzero(y == -1)
        self.verdicts = y if y is not None and len(self.flagged) else NO_VERDICTS
        self.remembered: dict[int, Floats] = {}  # by the history's id

    def encoded(self, unreadable: Tally) -> Encoded | None:
        """None if the table has no context."""
        cast = self.cast
        texts = list(self._texts())
        if not (texts or cast.keys or cast.clock):
            self._note_unused_delay()
            return None
        context, records = cast.recorded(
            Context([], [], None, None, self.teaching.coding), unreadable
        )
        histories: list[Contextual] = []
        if cast.clock:
            context, records, histories = self._histories(context, records)
        candidates = Candidates(cast, context, records, self.verdicts)
        keyed = [getattr(each, "key", "") for each in histories]
        transforms = [*histories, *candidates.peers(keyed), *texts]
        self._remember(replace(context, transforms=transforms), records)
        context = replace(context, transforms=self._chosen(transforms, records))
        if not context.histories:
            self._note_unused_delay()
            context = replace(context, clock=None, naming=None)
        if not context.transforms:
            return None
        schema = cast.schema = replace(cast.schema, context=context)
        outputs = {
            at: self.remembered[id(each.model)][:, each.outputs(schema.by_name)]
            for at, each in enumerate(context.transforms)
            if id(each.model) in self.remembered
        }
        encoded = schema.encode_table(cast.table, unreadable, cast.run, records, outputs)
        context.forget(np.fmax.reduce(records[:, TIME]), cast.run)
        return encoded

    def _note_unused_delay(self) -> None:
        given = self.cast.overrides
        if given.label_delay is not None and given.time is not False and given.entity != []:
            self.cast.notes.append(
                "The label delay changes nothing, since no entity has a history. If the table has "
                "one, name its columns with `entity=` and `time=`."
            )

    def _texts(self) -> Iterator[Text]:
        """Where there are flags, only those that tell of them."""
        cast = self.cast
        for name in cast.texts:
            column, is_entity = cast.key_column(name), name in cast.schema.entities
            if is_entity and not len(self.flagged):
                continue
            values, codes = plain_texts(column, cast.table.columns[name])
            texts = [values[code] for code in codes.tolist()]
            if sum(map(bool, texts)) < _FEWEST_TEXTS:
                continue
            model = _core.context.TextModel(texts, self.verdicts, cast.run)
            uses = {"rarity": deviation(_RARITY_WEIGHT), "length_gap": deviation(_LENGTH_WEIGHT)}
            text = Text(model, {"likeness": EVIDENCE} | ({} if is_entity else uses), column)
            is_alone = not cast.schema.transforms
            if (
                is_alone
                or not len(self.flagged)
                or self._evidence(text, np.empty((0, 0))).max() > 0
            ):
                cast.read(column)
                yield text

    def _histories(
        self, context: Context, records: Floats
    ) -> tuple[Context, Floats, list[Contextual]]:
        cast, whole, clock = self.cast, self.teaching.whole, self.cast.clock
        assert clock is not None
        extent = Extent.of(records[:, TIME], whole.share if whole else 1)
        given = cast.overrides.label_delay
        delay = extent.usual_delay(clock) if given is None else delay_in(clock, given)
        found: list[Contextual] = []
        if readings := None if whole else find_readings(cast, context, records):
            if readings.machine and readings.machine not in cast.schema.entities:
                cast.make_entity(readings.machine)
                context, records = cast.recorded(context, Tally("cell"))
            first = cast.schema.by_name[clock.sources[0]]
            local = getattr(first, "local", first).many(cast.table.columns[first.name])
            records[:, LOCAL_TIME] = records[:, TIME] + (
                local - records[:, context.places[first.name]]
            )
            found.append(series := fit_series(cast, context, records, readings, extent))
            if series.replaces_sensors:
                self._replace_values(series.sources)
        candidates = Candidates(cast, context, records, self.verdicts)
        found += candidates.activities(clock, extent, delay, readings.machine if readings else None)
        return context, records, found

    def _replace_values(self, sensors: list[str]) -> None:
        """A series speaks for these columns."""
        schema, keeps = self.cast.schema, self.teaching.taking == "uses"
        transforms = [
            Reading(each.sources) if is_sensor else each
            for each in schema.transforms
            for is_sensor in [type(each) is Value and each.sources[0] in sensors]
            if keeps or not is_sensor
        ]
        self.cast.schema = replace(schema, transforms=transforms)

    def _remember(self, context: Context, records: Floats) -> None:
        if (whole := self.teaching.whole) and context.histories:
            found = whole.remembered(replace(self.cast.schema, context=context), records)
            self.remembered = {
                id(h.model): own for h, own in zip(context.histories, found, strict=True)
            }
            return
        for each in context.histories:
            each.model.observe(records, self.verdicts, True, None, self.cast.run)

    def _evidence(self, each: Contextual, records: Floats) -> Floats:
        """For each of its features; above 0 if it tells of the flags."""
        table, random = self.cast.table, np.random.default_rng(0)
        flags, others = (
            random.choice(rows, min(len(rows), _CHOOSING_ROWS), replace=False)
            for rows in (self.flagged, np.arange(table.n_rows))
        )
        picks: Integers = np.union1d(flags, others)
        wanted = [each.places[name] for name in each.uses]
        if id(each.model) in self.remembered:
            found = self.remembered[id(each.model)][picks][:, wanted]
        else:
            own = records[picks] if len(records) else records
            found = each.measure(own, lambda n: table.columns[n].take(picks), wanted, self.cast.run)
        flagged = np.flatnonzero(self.verdicts[picks] == -1)
        return _core.context.evidence_for_flags(found, flagged, self.cast.run)

    def _chosen(self, transforms: list[Contextual], records: Floats) -> list[Contextual]:
        """With the features that some member has a use for."""
        has_flags = len(self.flagged) > 0
        evidence = [
            self._evidence(each, records) if has_flags else np.zeros(len(each.uses))
            for each in transforms
        ]
        ranked = np.sort(np.concatenate([[0], *evidence]))[::-1]
        least = float(ranked[_MOST_LEARNED:].max(initial=0))
        has_described = any(
            use.is_described
            for uses in (self.cast.schema.uses, *(each.uses.values() for each in transforms))
            for use in uses
        )
        chosen = []
        for each, strengths in zip(transforms, evidence, strict=True):
            uses, telling = dict[str, Use](), dict(zip(each.uses, strengths > least, strict=True))
            for name, use in each.uses.items():
                is_described = use.is_described or (
                    not has_described and (use.weight > 0 or name == "rarity")
                )
                use = Use(
                    is_described, is_described or each.is_worth_learning(name, telling), use.weight
                )
                if self.teaching.taking == "columns":
                    uses |= {name: Use(True, True, use.weight)} if suits_any_method(use) else {}
                elif use.is_learned or use.weight:
                    uses[name] = use
            chosen += [replace(each, uses=uses)] if uses else []
        return chosen
