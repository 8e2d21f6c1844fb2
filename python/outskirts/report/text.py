"""Findings and comparisons as plain text. Nothing from a table reaches it unfiltered."""

import shutil
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from outskirts._base.wording import counted, listed, printable, quoted
from outskirts._results import Compared, Episode, Group, Overview, Quality, Row
from outskirts.tables.schema import Schema
from outskirts.tables.transforms.activity import Activity
from outskirts.tables.transforms.peers import Peers

CAVEAT = (
    "These figures are measured against the table's own labels. Where those are imperfect, the "
    "figures understate the truth: a detector is marked down for each outlier that the labels miss."
)
_ROLE_TITLES = {
    "number": "Numbers",
    "category": "Categories",
    "entity": "Entities",
    "read": "Text",
    "date": "Dates",
    "time": "Times",
    "watched": "Constant (watched for a change)",
    "identifier": "Identifiers (not used)",
    "text": "Free text (not used)",
    "constant": "Constant (not used)",
    "ignored": "Ignored",
}


def columns_by_role(roles: Mapping[str, str]) -> dict[str, list[str]]:
    groups = {
        title: [name for name, its_role in roles.items() if its_role == role]
        for role, title in _ROLE_TITLES.items()
    }
    return {title: names for title, names in groups.items() if names}


def context_text(schema: Schema) -> list[str]:
    """What each row is set beside."""
    if (context := schema.context) is None:
        return []
    found = []
    if clock := context.clock:
        found.append(f"Time: {listed(clock.sources)}.")
        if series := context.series:
            machines = f" from each {quoted(series.key)}" if series.key else ""
            found.append(f"Series: a reading every {clock.span_text(series.gap)}{machines}.")
        for each in (each for each in context.transforms if isinstance(each, Activity)):
            span, delay = map(clock.span_text, (each.memory, each.label_delay))
            flags = f", with flags from {delay} on" if each.follows_flags else ""
            found.append(f"History: each {quoted(each.key)} over {span}{flags}.")
    if keys := [each.key for each in context.transforms if isinstance(each, Peers)]:
        found.append(f"Peers: the rows that share {listed(keys)}.")
    return found


def episode_text(episode: Episode) -> str:
    who = "" if episode.entity is None else f"{printable(episode.entity, 40)}: "
    when = episode.start if episode.n_alarms == 1 else f"{episode.start} to {episode.end}"
    return f"{who}{when}, {counted(episode.n_alarms, 'alarm')} from row {episode.first_row:,}"


def top_title(found: Overview) -> str:
    return "Highest scores" + " that nobody has checked" * (found.n_unchecked is not None)


def group_text(group: Group) -> str:
    return f"Group {group.number}, {printable(group.reason)}: {counted(group.n_rows, 'row')}"


def headline(model: Any, count: int, n_rows: int) -> str:
    rate = model.false_alarm_rate
    rule = "its own threshold" if rate is None else f"a false-alarm rate of {100 * rate:g}%"
    return (
        f"{type(model).__name__} finds {counted(count, 'outlier')} "
        f"({count / n_rows:.1%} of the rows) at {rule}."
    )


def lead_text(found: Overview) -> str:
    if found.n_unchecked is None:
        return found.headline
    return f"{found.headline} Nobody has checked {found.n_unchecked:,} of them."


def quality_text(quality: Quality) -> str:
    def within(figure: str, form: str) -> str:
        low, high = getattr(quality, f"{figure}_interval")
        return f"{getattr(quality, figure):{form}} ({low:{form}} to {high:{form}})"

    rows = "Out of sample,"
    if quality.time is not None:
        latest = f"the latest {counted(quality.n_rows, 'row')} by {quoted(quality.time)}"
        rows = f"In {latest}, with a model of the earlier ones,"
    return (
        f"{rows} it catches {within('recall', '.0%')} of the {counted(quality.n_flags, 'flag')}. "
        f"Against them, its AUC is {within('auc', '.2f')} and its average precision "
        f"{within('average_precision', '.2f')}, where chance gives 0.50 and "
        f"{quality.n_flags / quality.n_rows:.2g}. The top 1% of the rows have a lift of "
        f"{quality.lift:.1f}."
    )


def findings_text(found: Overview) -> str:
    size = f"{counted(found.n_rows, 'row')}, {counted(len(found.roles), 'column')}"
    lines = [f"{printable(found.title)}: {size}"]
    for title, names in columns_by_role(found.roles).items():
        more = f" and {len(names) - 60:,} more" if len(names) > 60 else ""
        lines += _wrap(f"{title}: {', '.join(map(printable, names[:60]))}{more}", "  ", "    ")
    lines += [line for sentence in found.context for line in _wrap(sentence, "  ", "    ")]
    lines += [*_wrap(found.labels or "", "  ", "    "), "", *_wrap(lead_text(found))]
    if found.quality is not None:
        lines += _wrap(quality_text(found.quality))
    if found.episodes:
        lines += ["", f"Episodes of alarms: {found.n_episodes:,}"]
    for episode in found.episodes:
        lines += _wrap(episode_text(episode), "  ", "    ")
        lines += _wrap(printable(episode.reasons, 500), "      ", "      ")
    if found.groups:
        titles = {each.rows[0].row: group_text(each) for each in found.groups if each.reason}
        rows = [row for group in found.groups for row in group.rows]
        lines += ["", top_title(found), *_row_lines(rows, found.id_name, titles)]
    if found.suspects is not None:
        lines += ["", *_wrap(found.suspects.summary)]
    if found.suspects is not None and found.suspects.has_signal:
        lines += ["", f"Probably wrong flags: {found.suspect_counts[0]:,}"]
        lines += _row_lines(found.suspects.wrong_flags, found.id_name)
        lines += ["", f"Probably missed outliers: {found.suspect_counts[1]:,}"]
        lines += _row_lines(found.suspects.missed_outliers, found.id_name)
    return "\n".join(lines)


def comparison_text(comparison: Compared) -> str:
    rows = [
        [method, "yes" if uses_labels else "no", *(f"{figure:.3f}" for figure in figures)]
        for method, uses_labels, *figures, _ in comparison.results
    ]
    table = _aligned([["method", "uses labels", "AUC", "average precision", "fit (s)"], *rows])
    title = _wrap(f"{printable(comparison.title)}: {comparison.design}")
    return "\n".join([*title, "", *table, "", *_wrap(CAVEAT)])


def row_table(rows: Sequence[Row], id_name: str | None) -> tuple[list[str], list[list[str]]]:
    """The titles and the text of the rows' short fields: for the terminal and pages alike."""

    def fields(row: Row) -> list[tuple[str, str | None]]:
        return [
            ("row", str(row.row)),
            (printable(id_name or "", 40), row.id and printable(row.id, 40)),
            ("score", f"{row.score:.4g}"),
            ("p-value", f"{row.p_value:.2g}"),
            ("probability", None if row.probability is None else f"{row.probability:.2f}"),
            ("label", row.label and printable(row.label, 20)),
            ("verdict", row.verdict),
            *((printable(name, 40), printable(cell, 40)) for name, cell in row.cells.items()),
        ]

    columns = zip(*map(fields, rows), strict=True)
    shown = [column for column in columns if any(text is not None for _, text in column)]
    body = [[column[at][1] or "" for column in shown] for at in range(len(rows))]
    return [column[0][0] for column in shown], body


def _row_lines(
    rows: Sequence[Row], id_name: str | None, headings: Mapping[int, str] | None = None
) -> list[str]:
    """`headings` go above the rows with those numbers."""
    if not rows:
        return []
    titles, cells = row_table(rows, id_name)
    header, *body = _aligned([titles, *cells])
    lines = [header]
    for line, row in zip(body, rows, strict=True):
        lines += _wrap((headings or {}).get(row.row, ""), " ", " ")
        lines += [line, *_wrap(printable(row.evidence or row.reasons, 500), "      ", "      ")]
    return lines


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows]


def _wrap(text: str, first: str = "", rest: str = "") -> list[str]:
    width = max(shutil.get_terminal_size((100, 24)).columns - 1, 40)
    return textwrap.wrap(
        text, width, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
    )
