"""Bytes to text, and text to numbered lines in Arrow, block by block."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np

from outskirts._base.extras import needs_extra
from outskirts._base.types import Integers
from outskirts._base.wording import quoted
from outskirts.io.arrow import matching, pa, pc, text_array
from outskirts.io.reading import Reading

MAX_LINE_CHARACTERS = 10_000_000
BLOCK_BYTES = 1 << 21
TOO_LONG = f"it is longer than the limit of {MAX_LINE_CHARACTERS:,} characters"
# What spreadsheets save. A few accents cannot tell one code page from another.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_NOT_TEXT = 'its bytes are not in the file\'s encoding. Name that, as in `encoding="cp1252"`'


class Lines(NamedTuple):
    """Lines that are not blank, without their ends, and their numbers from 1."""

    texts: Any
    numbers: Integers

    def pick(self, rows: Any) -> Self:
        """By a slice or a mask."""
        texts = self.texts[rows] if isinstance(rows, slice) else self.texts.filter(rows)
        return type(self)(texts, self.numbers[rows])

    def then(self, more: Self) -> Self:
        texts = pa.concat_arrays([self.texts, more.texts])
        return type(self)(texts, np.concatenate([self.numbers, more.numbers]))


NO_LINES = Lines(text_array([]), np.empty(0, np.int64))


def decoded(stream: Any, reading: Reading) -> Iterator[str]:
    """The text, with line feeds for line ends, and surrogates for bytes that are no text."""
    encoding = reading.options.encoding
    blocks = iter(partial(stream.read1 if reading.live else stream.read, BLOCK_BYTES), b"")
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    at_start = True
    # ASCII reads alike in all our encodings but UTF-16, whose first line has zero bytes. So the
    # first other line decides, and a pipe reads as a file does.
    while encoding is None and (block := next(blocks, b"")):
        is_wide = at_start and b"\0" in block[:64]
        if block.isascii() and not is_wide:
            yield newlines.decode(block.decode())
            at_start = False
            continue
        begin = 0 if is_wide else int(np.argmax(np.frombuffer(block, np.uint8) > 127))
        while b"\n" not in block[begin:] and len(block) < BLOCK_BYTES:
            if not (end := next(blocks, b"")):
                break
            block += end
        line = block[block.rfind(b"\n", 0, begin) + 1 : block.find(b"\n", begin) + 1 or None]
        encoding = _encoding_of(block if is_wide else line, at_start and not begin, reading.notes)
        blocks = chain([block], blocks)
    try:
        "".encode(encoding or "utf-8")
        decoder = codecs.getincrementaldecoder(encoding or "utf-8")("surrogateescape")
        yield from (newlines.decode(decoder.decode(block)) for block in blocks)
        yield newlines.decode(decoder.decode(b"", final=True), final=True)
    except LookupError as error:
        raise ValueError(f"There is no text encoding {quoted(encoding)}.") from error
    except UnicodeError as error:
        raise ValueError(f"The file is not all {encoding} text. Save it as UTF-8.") from error


def _encoding_of(sample: bytes, is_start: bool, notes: list[str]) -> str:
    with needs_extra("cli", "Reading a text file"):
        import chardet

    encoding = chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None and is_start:
        raise ValueError("The file is not text, or any other format that outskirts reads.")
    if encoding == "Windows-1252":
        notes.append(f"The file was read as {encoding}; if letters look wrong, pass `encoding=`.")
    return "utf-8" if encoding in (None, "ascii") else encoding


def numbered_lines(texts: Iterable[str], reading: Reading) -> Iterator[Lines]:
    """Each block holds the lines that are whole."""
    rest, count = "", 0
    for text in chain(texts, ["\n"]):
        # Files joined by `cat` each bring their own byte-order mark.
        whole, ended, rest = (rest + text.replace("\ufeff", "")).rpartition("\n")
        if ended:
            lines = _checked_lines(whole, count, reading)
            count += len(lines.numbers)
            lines = lines.pick(matching(lines.texts, r"[^ \t\x00\x1a]"))
            if len(lines.numbers):
                yield lines
        if len(rest) > MAX_LINE_CHARACTERS and reading.skip is None:
            reading.refuse(count + 1, TOO_LONG)
        rest = rest[: MAX_LINE_CHARACTERS + 1]


def _checked_lines(text: str, count: int, reading: Reading) -> Lines:
    """A bad line is left blank."""
    if len(text) > MAX_LINE_CHARACTERS or (not text.isascii() and _has_bad_bytes(text)):
        lines = text.split("\n")
        for at, line in enumerate(lines):
            if (is_long := len(line) > MAX_LINE_CHARACTERS) or _has_bad_bytes(line):
                reading.refuse(count + at + 1, TOO_LONG if is_long else _NOT_TEXT)
                lines[at] = ""
        text = "\n".join(lines)
    texts = pc.split_pattern(text_array([text]), "\n").flatten()
    return Lines(texts, count + 1 + np.arange(len(texts)))


def _has_bad_bytes(text: str) -> bool:
    return re.search("[\ud800-\udfff]", text) is not None


def first_lines(blocks: Iterator[Lines], count: int) -> tuple[Lines, Iterator[Lines]]:
    """The first `count` lines, or all if there are fewer, and the blocks from their start again."""
    held = NO_LINES
    while len(held.numbers) < count and (block := next(blocks, None)) is not None:
        held = held.then(block)
    return held.pick(slice(count)), chain([held], blocks)
