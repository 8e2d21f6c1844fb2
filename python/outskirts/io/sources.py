"""Knows a format by its first bytes, and unpacks what is compressed."""

import bz2
import gzip
import io
import lzma
import re
import shutil
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from select import select
from typing import Any

from outskirts._base.wording import listed

_COMPRESSED: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d(1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_READ = {
    rb"PAR1[\0-\x08\x0e-\x1f]": "parquet",
    rb"SQLite format 3\0": "sqlite",
    rb"\xd0\xcf\x11\xe0": "workbook",
    rb"PK(\x03\x04|\x05\x06)": "zip",
}
_REFUSED = {
    rb"MATLAB \d\.\d MAT-file": "a MATLAB file",
    rb"\x89HDF|CDF[\1\2\5]": "an HDF5 or NetCDF file",
    rb"\x93NUMPY": "a NumPy file",
    rb"\x80[\2-\5]": "a Python pickle",
    rb"RD[XAB]\d\n|X\n\0\0\0": "an R data file",
    rb"\$FL[23]@": "an SPSS file",
    rb"<stata_dta>|[n-s][\1\2]\x01\0": "a Stata file",
    rb"\0{12}\xc2\xea|HEADER RECORD\*{7}": "a SAS file",
    rb"ARROW1\0|FEA1\0": "an Arrow or Feather file",
    rb"Obj\x01": "an Avro file",
    rb"ORC[\0-\x08\x0e-\x1f]|ORC\n.[\0-\x08]": "an ORC file",
    rb".{8}DUCK[^\n]\0": "a DuckDB database",
    rb"\0\x01\0\0Standard (Jet|ACE)": "an Access database",
    rb"\x89OSK": "a saved outskirts model",
    rb"%PDF-": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture",
    rb"\xd4\xc3\xb2\xa1|\xa1\xb2\xc3\xd4|\n\r\r\n.\0": "a packet capture",
    rb"\x28\xb5\x2f\xfd": "a Zstandard archive",
    rb"7z\xbc\xaf|Rar!\x1a": "a 7-Zip or RAR archive",
    rb".{257}ustar(\0|  \0)": "a tar archive",
    rb"(?i:(\xef\xbb\xbf)?\s*<(!doctype html|html|table[ >]|\?xml))": "an HTML or XML document",
}
# What macOS, Windows and publishers put beside a table in an archive.
_NO_TABLE = r"(?i)(.*/)?(__MACOSX/.*|\.[^/]*|thumbs\.db|desktop\.ini|(readme|licen[cs]e)[^/]*|)"
_MOST_LAYERS = 4
_PIPE_BYTES = 1 << 20


class _Pipe(io.RawIOBase):
    """It waits in short steps: a Ctrl-C that comes just before a blocking read does not end it."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with suppress(OSError, ValueError):  # not every source can be waited on
            while not select([self._stream], [], [], 0.1)[0]:
                pass
        return int(self._stream.readinto1(buffer))


def unpacked(stream: Any, path: str, stack: ExitStack) -> tuple[Any, str]:
    """The content, and its kind: "text", "parquet", "workbook" or "sqlite"."""
    stream = stream if is_plain_file(stream) else io.BufferedReader(_Pipe(stream), _PIPE_BYTES)
    for _ in range(_MOST_LAYERS):
        start = stream.peek(512)
        if name := _lookup(_REFUSED, start):
            raise ValueError(f"{path} is {name}. Give the table itself, as CSV or Parquet.")
        if decompress := _lookup(_COMPRESSED, start):
            stream = stack.enter_context(decompress(stream))
            continue
        kind = _lookup(_READ, start) or "text"
        if kind in ("text", "sqlite"):
            return stream, kind
        stream = _seekable(stream, stack)
        if kind != "zip":
            return stream, kind
        archive = stack.enter_context(zipfile.ZipFile(stream))
        if {"[Content_Types].xml", "content.xml"} & set(archive.namelist()):
            return stream, "workbook"
        stream = stack.enter_context(_only_table(archive))
    raise ValueError(f"{path} is packed more than {_MOST_LAYERS - 1} times over. Unpack it first.")


def is_plain_file(stream: Any) -> bool:
    return isinstance(stream, io.BufferedReader) and stream.seekable()


def damaged(path: str, error: Exception) -> ValueError:
    return ValueError(f"{path} is damaged: {error}. Copy or save it again.")


def _lookup(signatures: dict[bytes, Any], start: bytes) -> Any:
    return next((found for sign, found in signatures.items() if re.match(sign, start, re.S)), None)


def _seekable(stream: Any, stack: ExitStack) -> Any:
    if is_plain_file(stream):
        return stream
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(stream, copy)
    copy.seek(0)
    return copy


def _only_table(archive: zipfile.ZipFile) -> Any:
    members = [n for n in archive.namelist() if not re.fullmatch(_NO_TABLE, n.replace("\\", "/"))]
    if len(members) != 1:
        raise ValueError(
            f"The archive must hold one table, but holds {listed(members) or 'nothing'}. "
            "Unpack it first."
        )
    try:
        return archive.open(members[0])
    except RuntimeError as error:
        is_encrypted = archive.getinfo(members[0]).flag_bits & 1
        cause = "has a password" if is_encrypted else "is packed by Deflate64 or a rarer method"
        raise ValueError(f"The archive {cause}. Unpack it first.") from error
