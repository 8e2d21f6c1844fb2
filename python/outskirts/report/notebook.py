"""Findings as a table in a notebook, with no template engine to install."""

from collections.abc import Iterable
from html import escape

from outskirts._base.wording import printable
from outskirts._results import Overview
from outskirts.report.text import lead_text, row_table, top_title


def notebook_table(found: Overview) -> str:
    rows = [row for group in found.groups for row in group.rows]
    numbers = [group.number for group in found.groups for _ in group.rows]
    titles, body = row_table(rows, found.id_name)
    lines = [
        _line("td", [str(number), *cells, printable(row.reasons, 500)])
        for number, cells, row in zip(numbers, body, rows, strict=True)
    ]
    # Without these classes, a notebook sets the text between two dollar signs as a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(lead_text(found))}</p>'
        f"<table><caption>{top_title(found)}</caption>"
        f"<thead>{_line('th', ['group', *titles, 'reasons'])}</thead>"
        f"<tbody>{''.join(lines)}</tbody></table></div>"
    )


def _line(tag: str, cells: Iterable[str]) -> str:
    parts = (f'<{tag} style="text-align: left">{escape(cell)}</{tag}>' for cell in cells)
    return f"<tr>{''.join(parts)}</tr>"
