"""Tells the formats of text apart by their first lines, and reads separated text."""

import re
from collections.abc import Iterator
from itertools import chain, compress
from typing import Any

import numpy as np

from outskirts import _core
from outskirts._base.wording import listed
from outskirts.io import arff, json_records
from outskirts.io.arrow import matching, text_array
from outskirts.io.cells import texts_of
from outskirts.io.delimited import SEPARATORS, Dialect, given_dialect, guess_dialect
from outskirts.io.layout import Layout, names_most
from outskirts.io.lines import Lines, decoded, first_lines, numbered_lines
from outskirts.io.reading import HEAD_ROWS, Expected, Reading
from outskirts.io.table import Table

_EXCEL_HINT = r'"?sep=(.)"?'
# Before the names in a comment, as NumPy and Zeek write them.
_COMMENT_MARK = r'^#+ *(fields:?\s+)?(?=[\w"])'
# An array, or an object over several lines, perhaps under a comment or a code fence.
_JSON_DOCUMENT = r'\ufeff?((//|```).*\n)?\s*(\[\s*[][{]|\{[ \t]*\n\s*")'
_LONGEST_COMMENT = 20_000  # lines

_Form = tuple[Dialect, Layout]


def text_tables(stream: Any, reading: Reading) -> Iterator[Table]:
    texts = filter(None, decoded(stream, reading))
    start = next(texts, "")
    if not reading.skip and re.match(_JSON_DOCUMENT, start):
        return json_records.array_tables("".join(chain([start], texts)), reading)
    blocks = numbered_lines(chain([start], texts), reading)

    # With a model, a live source is answered from its first row. Otherwise more rows are awaited.
    expected = reading.expected if reading.live else None
    for size in range(1, HEAD_ROWS) if expected else [reading.head_rows]:
        head, blocks = first_lines(blocks, size)
        is_json = matching(head.texts, r"^\s*\{")
        if not len(is_json) and (reading.expected or reading.skip):
            return iter([Table({}, 0)])
        if is_json.sum() >= max(len(is_json) / 2, 1):
            return json_records.line_tables(head, blocks, reading)
        if expected and (found := _as_expected(head, expected, reading)):
            return _delimited_tables(found, blocks, reading)
    if expected:
        raise ValueError(f"No line could be read. The model needs {listed(expected.needed)}.")
    if not reading.live and matching(head.texts, "^[#%@]").any():
        head, blocks = first_lines(blocks, _LONGEST_COMMENT)
    if matching(head.texts, "(?i)^@relation").any():
        return arff.tables(blocks, reading)
    return _delimited_tables(_studied(head, reading), blocks, reading)


def _delimited_tables(form: _Form, blocks: Iterator[Lines], reading: Reading) -> Iterator[Table]:
    dialect, layout = form
    reading.format = "csv"
    data = (block.pick(block.numbers > layout.last_line) for block in blocks)
    return layout.tables(dialect.grids(data, layout.width, reading), reading)


def _studied(head: Lines, reading: Reading) -> _Form:
    """The dialect and the layout, from the lines that follow any comments at the top."""
    separator, skipped = reading.options.separator, 0
    if hint := re.fullmatch(_EXCEL_HINT, "".join(texts_of(head.texts[:1]))):
        separator, skipped = separator or hint[1], 1
    # If every line starts so, the mark is part of the data.
    start = skipped + int(np.argmin(np.append(matching(head.texts, "^#")[skipped:], True)))
    comments, body = head.pick(slice(skipped, start)), head.pick(slice(start, start + HEAD_ROWS))
    dialect = given_dialect(separator) if separator else guess_dialect(body, reading)
    layout = Layout.of(dialect.head(body, reading), reading)
    titles = None if any(layout.names) else _names_in(comments, dialect, layout.width, reading)
    layout.names = titles or layout.names
    if (n_comments := len(comments.numbers) - bool(titles)) > 0:
        reading.tally("Left out {} of comments", comments.numbers[0], count=n_comments)
    layout.last_line = max(layout.last_line, head.numbers[start - 1] if start else 0)
    return dialect, layout


def _names_in(comments: Lines, dialect: Dialect, width: int, reading: Reading) -> list[str] | None:
    """Zeek's "#fields" line, or else the last comment that has a word for each column."""
    texts = [] if reading.options.header is False else texts_of(comments.texts)[-HEAD_ROWS:]
    for text in [text for text in texts if text.lower().startswith("#fields")] or texts[::-1]:
        cells = _cells_of(text, dialect, reading)
        if len(cells) == width and sum(map(_core.cells.is_word, cells)) > width / 2:
            return cells
    return None


def _cells_of(text: str, dialect: Dialect, reading: Reading) -> list[str]:
    line = Lines(text_array([re.sub(_COMMENT_MARK, "", text, flags=re.I)]), np.ones(1, np.int64))
    grid = dialect.head(line, reading)
    rows = grid.rows()
    return rows[0] + [""] * (grid.counts[0] - len(rows[0])) if rows else []


def _as_expected(head: Lines, expected: Expected, reading: Reading) -> _Form | None:
    """The dialect and the layout, if the last line is the model's header or a row of its table."""
    text, header, width = head.texts[-1].as_py(), reading.options.header, len(expected.has_values)
    hint = re.fullmatch(_EXCEL_HINT, head.texts[0].as_py())
    given = reading.options.separator or (hint and hint[1])
    for dialect in map(given_dialect, [given] if given else SEPARATORS + " "):
        cells = _cells_of(text, dialect, reading)
        if header is not False and names_most(cells, expected.needed):
            return dialect, Layout(cells, [], (len(cells), len(cells)), head.numbers[-1])
        has_words = map(_core.cells.is_word, compress(cells, expected.has_values))
        is_title = sum(map(bool, cells)) <= min(2, width // 2)  # padded to the table's width
        if len(cells) == width and not (any(has_words) or is_title or header):
            return dialect, Layout([], [cells], (0, width), 0)
    return None
