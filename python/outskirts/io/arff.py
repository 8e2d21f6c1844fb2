"""Weka's ARFF: attributes that are declared, and then rows of separated text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from outskirts.io.arrow import matching
from outskirts.io.cells import texts_of
from outskirts.io.delimited import Dialect
from outskirts.io.layout import Layout
from outskirts.io.lines import Lines, first_lines
from outskirts.io.reading import Reading
from outskirts.io.table import Table, check_width

_ATTRIBUTE = r"""(?i)@attribute\s+(?:'((?:[^'\\]|\\.)*)'|"([^"]*)"|([^\s{]+))\s*(.*)"""


def tables(blocks: Iterator[Lines], reading: Reading) -> Iterator[Table]:
    reading.format = "csv"
    types: dict[str, str] = {}
    for block in blocks:
        starts = matching(block.texts, r"(?i)^\s*@data").nonzero()[0]
        for text in texts_of(block.texts[: min(starts, default=len(block.numbers))]):
            if match := re.fullmatch(_ATTRIBUTE, text):
                types[match[1] or match[2] or match[3]] = match[4]
                check_width(len(types))
        if len(starts) and types:
            break
    else:
        raise ValueError("The ARFF file lacks its @attribute lines, or its @data line.")
    data = chain([block.pick(slice(starts[0] + 1, None))], blocks)
    head, rows = first_lines((b.pick(~matching(b.texts, r"^\s*%")) for b in data), 1)
    first = "".join(texts_of(head.texts))
    if first.startswith("{"):
        raise ValueError("This ARFF file is sparse. Save it with every cell, or as CSV.")
    is_double = '"' in first + "".join(types.values())
    dialect = Dialect("," if "," in first else "\t", '"' if is_double else "'", escapes=True)
    width = len(types)
    grids = dialect.grids(rows, width, reading)
    marks = {name: "category" for name, kind in types.items() if kind.startswith("{")}
    for table in Layout(list(types), [], (width, width), 0).tables(grids, reading):
        yield replace(table, marks=marks)
