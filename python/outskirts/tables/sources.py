"""Decompresses a stream, and turns its bytes into lines of text."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from .cells import listed, quoted
from .extras import needs_extra

MAX_LINE_CHARACTERS = 10_000_000
COMPRESSIONS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_SAMPLE_BYTES = 1 << 20
# What spreadsheets save. A few accents cannot tell one code page from another.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


@contextmanager
def unpacked(stream: IO[bytes], path: str) -> Iterator[tuple[IO[bytes], str]]:
    """The decompressed stream, and the suffix that its content has."""
    with ExitStack() as stack:
        name = Path(path.lower())
        if name.suffix in COMPRESSIONS:
            stream = stack.enter_context(COMPRESSIONS[name.suffix](stream))
            name = Path(name.stem)
        elif name.suffix == ".zip":
            archive = stack.enter_context(zipfile.ZipFile(stream))
            members = [
                member
                for member in archive.namelist()
                if not member.endswith("/") and not member.startswith("__MACOSX/")
            ]
            if len(members) != 1:
                raise ValueError(
                    f"The archive must hold one table, but holds {listed(members) or 'nothing'}. "
                    "Unpack it first."
                )
            stream, name = stack.enter_context(archive.open(members[0])), Path(members[0].lower())
        yield stream, name.suffix


def text_lines(stream: IO[bytes], encoding: str | None, notes: list[str]) -> Iterator[str]:
    buffered: Any = io.BufferedReader(stream, _SAMPLE_BYTES) if stream.seekable() else stream
    if encoding is None:
        with needs_extra("cli", "Reading a text file"):
            import chardet
        encoding = chardet.detect(
            buffered.peek(_SAMPLE_BYTES),
            max_bytes=_SAMPLE_BYTES,
            include_encodings=_ENCODINGS,
        )["encoding"]
        if encoding is None:
            raise ValueError(
                "The file is not text. Give it the suffix of its format, such as .parquet, .xlsx "
                "or .gz."
            )
        if encoding == "Windows-1252":
            notes.append(
                f"The file was read as {encoding}; if letters look wrong, pass --encoding."
            )
    try:
        text = io.TextIOWrapper(buffered, "utf-8" if encoding == "ascii" else encoding, newline="")
    except LookupError as error:
        raise ValueError(f"There is no text encoding {quoted(encoding)}.") from error
    try:
        line = text.readline(MAX_LINE_CHARACTERS + 1).removeprefix("\ufeff")
        while line:
            if len(line) > MAX_LINE_CHARACTERS:
                raise ValueError(
                    f"A line is longer than the limit of {MAX_LINE_CHARACTERS:,} characters. "
                    "A table has one record on each line."
                )
            yield line
            line = text.readline(MAX_LINE_CHARACTERS + 1)
    except UnicodeError as error:
        raise ValueError(
            f"The file is not all {text.encoding} text. Save it as UTF-8, or name its encoding, "
            "as in --encoding cp1252."
        ) from error
