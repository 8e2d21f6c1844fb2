"""From a training table to its schema and its rows, with whatever context the table has."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from outskirts import _core
from outskirts._base.types import Floats, Run
from outskirts._base.wording import Tally
from outskirts.io.cells import release_unused
from outskirts.io.table import Table
from outskirts.tables.clock import Clock, delay_in
from outskirts.tables.columns import CategoryColumn, Column, NumberColumn
from outskirts.tables.context import NO_VERDICTS, TIME, Context
from outskirts.tables.encoder import Encoded
from outskirts.tables.inference import Overrides, infer_schema, nothing_varies
from outskirts.tables.labels import LabelCoding
from outskirts.tables.planning.activities import Activities
from outskirts.tables.planning.casting import Cast
from outskirts.tables.planning.peers import fit_peers
from outskirts.tables.planning.readings import find_readings, fit_series
from outskirts.tables.planning.selection import evidence_in, rows_to_judge_by, selected
from outskirts.tables.planning.texts import fit_texts
from outskirts.tables.planning.windows import Extent
from outskirts.tables.sample import has_text
from outskirts.tables.schema import Schema
from outskirts.tables.transforms.activity import Activity
from outskirts.tables.transforms.base import Taking
from outskirts.tables.transforms.contextual import Contextual
from outskirts.tables.transforms.values import Value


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


def fit_schema(
    table: Table, overrides: Overrides, teaching: Teaching, notes: list[str], run: Run
) -> Encoded:
    """In the `table`, the text of a column may give way to values that say the same."""
    inferred, unreadable = infer_schema(table, overrides, notes, run), Tally("cell")
    schema, records, outputs = inferred.schema, None, dict[int, Floats]()
    if teaching.taking != "none":
        cast = Cast.of(table, inferred, overrides, notes, run)
        schema, records, outputs = _ContextFit(cast, teaching).run(unreadable)
    if not schema.count:
        raise nothing_varies(schema.roles)
    release_unused(table.n_rows)
    encoded = schema.encode_table(table, unreadable, run, records, outputs)
    notes += unreadable.notes()
    if schema.context and schema.histories and encoded.times is not None:
        schema.context.forget(float(np.fmax.reduce(encoded.times)), run)
        return encoded._replace(hindsight=_hindsight(schema.context, records, teaching.y, run))
    if overrides.label_delay is not None and overrides.time is not False and overrides.entity != []:
        notes.append(
            "The label delay changes nothing, since no entity has a history. If the table has one, "
            "name its columns with `entity=` and `time=`."
        )
    if schema.context and not schema.context.transforms:
        schema = replace(schema, context=None)
    return encoded._replace(encoder=schema, times=inferred.times)


def _hindsight(context: Context, records: Any, y: Any, run: Run) -> Floats | None:
    found = [
        _core.context.flags_in_hindsight(records, context.places[each.key], y, each.windows[2], run)
        for each in context.histories
        if isinstance(each, Activity) and each.follows_flags
    ]
    return np.max(found, axis=0) if found else None


class _ContextFit:
    context: Context
    records: Floats

    def __init__(self, cast: Cast, teaching: Teaching) -> None:
        self.cast, self.teaching, y = cast, teaching, teaching.y
        self.verdicts = y if y is not None and (y == -1).any() else NO_VERDICTS
        self.remembered: dict[int, Floats] = {}  # from the whole table, by the history's id

    def run(self, unreadable: Tally) -> tuple[Schema, Floats | None, dict[int, Floats]]:
        """The schema, and what is known by now of the table's records and their outputs."""
        cast = self.cast
        texts = list(fit_texts(cast, self.verdicts))
        if not (texts or cast.schema.entities or cast.clock or self._categories_have_peers()):
            return cast.schema, None, {}
        release_unused(cast.table.n_rows)
        self.context, self.records = cast.recorded(cast.table, unreadable)
        histories = self._histories(cast.clock) if cast.clock else []
        self._drop_text(
            lambda own: isinstance(own, NumberColumn) and own.bare == 1 and not own.unit
        )
        release_unused(cast.table.n_rows)
        keys = [getattr(each, "key", "") for each in histories]
        peers = fit_peers(cast, self.context, self.records, self.verdicts, keys)
        offered = [*histories, *peers, *texts]
        evidence = list(map(self._evidence, offered))
        chosen = selected(offered, evidence, self.teaching.taking, cast.schema.uses)
        context = replace(self.context, transforms=chosen, coding=self.teaching.coding)
        if not context.histories:
            context = replace(context, clock=None, naming=None)
        schema = replace(cast.schema, context=context)
        quoted = {*schema.carried, *context.named}
        self._drop_text(
            lambda own: (
                isinstance(own, CategoryColumn) and not own.pooled and own.name not in quoted
            )
        )
        outputs = {
            at: self.remembered[id(each.model)][:, schema.outputs[at]]
            for at, each in enumerate(chosen)
            if id(each.model) in self.remembered
        }
        return schema, self.records, outputs

    def _drop_text(self, is_plain: Callable[[Column], bool]) -> None:
        """A plain column's values say all that its text does, in less memory."""
        schema, cells = self.cast.schema, self.cast.table.columns
        lossy = set(_core.tables.find_lossy_columns(self.records, self.cast.run))
        for (name,) in (each.sources for each in schema.transforms if type(each) is Value):
            place = self.context.places[name]
            if is_plain(schema.by_name[name]) and place not in lossy and has_text(cells[name]):
                cells[name] = self.records[:, place]

    def _categories_have_peers(self) -> bool:
        """Most tables have categories and no context, which a sample shows at little cost."""
        cast = self.cast
        if not cast.keys:
            return False
        context, records = cast.recorded(cast.sample, Tally("cell"))
        verdicts = np.ones(len(records)) if len(self.verdicts) else NO_VERDICTS
        return any(fit_peers(cast, context, records, verdicts, ()))

    def _histories(self, clock: Clock) -> list[Contextual]:
        """Each holds the table's rows."""
        cast, whole = self.cast, self.teaching.whole
        extent = Extent.of(self.records[:, TIME], whole.share if whole else 1)
        given = cast.overrides.label_delay
        delay = extent.usual_delay(clock) if given is None else delay_in(clock, given)
        found: list[Contextual] = []
        # A sample has lost the readings between its own.
        if readings := None if whole else find_readings(cast, self.context, self.records):
            if readings.machine and readings.machine not in cast.schema.entities:
                cast.make_entity(readings.machine)
                self.context, self.records = cast.recorded(cast.table, Tally("cell"))
            found.append(series := fit_series(cast, self.context, self.records, readings, extent))
            cast.leave_to_series(series.spoken_for, keeps=self.teaching.taking == "uses")
        activities = Activities(cast, self.context, self.records, clock, extent, delay)
        found += activities.fit(readings.machine if readings else None, len(self.verdicts) > 0)
        if whole and found:
            context = replace(self.context, transforms=found, coding=self.teaching.coding)
            measures = whole.remembered(replace(cast.schema, context=context), self.records)
            self.remembered = {id(each.model): m for each, m in zip(found, measures, strict=True)}
        for each in found if not whole else ():
            each.model.observe(self.records, self.verdicts, True, [], None, cast.run)
        return found

    def _evidence(self, each: Contextual) -> Floats:
        if not len(self.verdicts):
            return np.zeros(len(each.uses))
        table, run, wanted = self.cast.table, self.cast.run, each.feature_outputs
        picks = rows_to_judge_by(self.verdicts, table.n_rows)
        if id(each.model) in self.remembered:
            found = self.remembered[id(each.model)][picks][:, wanted]
        else:
            found = each.measure(
                self.records[picks], lambda n: table.columns[n].take(picks), wanted, run
            )
        return evidence_in(found, self.verdicts[picks], run)
