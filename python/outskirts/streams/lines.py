"""Lines of text from a pipe, handed on as soon as they are whole."""

from __future__ import annotations

import codecs
import io
import json
from collections.abc import Iterator
from typing import TypeAlias

from ..tables.cells import quoted

# A line's number, from 1, and its text.
Line: TypeAlias = tuple[int, str]

MAX_LINE_CHARACTERS = 1_000_000
UNDECODABLE = "\ufffd"
_READ_BYTES = 1 << 16


def arriving_lines(stream: io.BufferedIOBase, encoding: str | None) -> Iterator[list[Line]]:
    """Each list holds the lines that have arrived, without the blank ones.

    A line over the limit is cut, but stays over it. Bytes that cannot be read become UNDECODABLE.
    """
    try:
        "\n".encode(encoding or "utf-8")
    except LookupError as error:
        raise ValueError(f"There is no text encoding {quoted(encoding)}.") from error
    data = stream.read(4)  # enough to tell UTF-8 from UTF-16
    decode = codecs.getincrementaldecoder(encoding or json.detect_encoding(data))("replace")
    decoder = io.IncrementalNewlineDecoder(decode, translate=True)
    rest, count = "", 0
    while True:
        text = decoder.decode(data) if data else decoder.decode(b"", final=True) + "\n"
        *lines, rest = (rest + text).split("\n")
        rest = rest[: MAX_LINE_CHARACTERS + 1]
        # Files joined by `cat` each bring their own byte-order mark.
        numbered = enumerate((line.removeprefix("\ufeff") for line in lines), count + 1)
        if filled := [line for line in numbered if line[1].strip(' \t\0\x1a,;"')]:
            yield filled
        if not data:
            return
        count += len(lines)
        data = stream.read1(_READ_BYTES)
