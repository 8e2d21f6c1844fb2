"""Why a row scores high, in the table's own names and units."""

from typing import Any, NamedTuple

from outskirts._base.native import tell
from outskirts._base.types import Floats, Integers, Run
from outskirts.io.cells import as_list
from outskirts.io.table import Table, match_names
from outskirts.pipeline import Pipeline, Reason
from outskirts.tables.schema import Schema

_MOST_REASONS = 3
_ROWS_PER_STEP = 2_000
# A reason weaker than this share of a row's strongest would only distract.
_LEAST_SHARE = 0.1


class Explanation(NamedTuple):
    text: str
    effects: dict[int, float]


def explain_rows(
    pipeline: Pipeline, schema: Schema, table: Table, rows: Floats, picks: Integers, run: Run
) -> list[Explanation]:
    """One explanation for each of `picks`, which are positions in `table` and `rows` alike."""
    typical = pipeline.detector.usual_values[1]
    explanations: list[Explanation] = []
    for start in range(0, len(picks), _ROWS_PER_STEP):
        tell(run[1], "Finding reasons", start / len(picks))
        part = picks[start : start + _ROWS_PER_STEP]
        found = pipeline.reasons(rows[part], _MOST_REASONS, (run[0], None))
        sources = {schema.features[reason.column].source for own in found for reason in own}
        spelled = zip(sources, match_names(sources, table.columns, required=False), strict=True)
        cells = {name: as_list(table.columns[key].take(part)) for name, key in spelled if key}
        for at, reasons in enumerate(found):
            row = {name: column[at] for name, column in cells.items()}
            strong = [r for r in reasons if r.effect >= _LEAST_SHARE * reasons[0].effect]
            text = "; ".join(_phrase(r, typical[r.column], schema, row) for r in strong)
            explanations.append(Explanation(text, {r.column: r.effect for r in reasons}))
    return explanations


def _phrase(reason: Reason, typical: float, schema: Schema, row: dict[str, Any]) -> str:
    column, value, feature = reason.column, reason.value, schema.features[reason.column]
    low, high = schema.display(column, reason.low), schema.display(column, reason.high)
    if feature.is_categorical:
        usual = f"most often {low}"
    elif feature.usual:
        usual = feature.usual
    elif reason.low < reason.high and reason.low <= value <= reason.high:
        # Ordinary by itself, so the range would not show why it counts beside the other cells.
        usual = f"median {schema.display(column, typical)}"
    else:
        usual = f"usually {low}" if low == high else f"usually {low} to {high}"
    quote = feature.quote
    shown = quote(value, row.get(feature.source)) if quote else schema.display(column, value)
    return f"{'column ' * feature.name.isdecimal()}{feature.name} = {shown} ({usual})"
