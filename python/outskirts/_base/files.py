"""Where output may go, and writing it so that a failure leaves the old file as it was."""

import errno
import os
import re
import shutil
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from outskirts._base.types import PathLike

_MOST_LINKS = 40


def check_outputs(outputs: Iterable[PathLike | None], inputs: Iterable[PathLike | None]) -> None:
    """Refuse, before any work, what would fail or destroy data after it. None is skipped."""
    inputs = [path for path in inputs if path is not None]
    taken: set[str] = set()
    for path in (os.fspath(path) for path in outputs if path not in (None, "-")):
        real = Path(os.path.realpath(path))
        if any(_same_file(real, source) for source in inputs):
            raise ValueError(f"{path} is an input, and would be overwritten. Choose another name.")
        if os.path.normcase(real) in taken:
            raise ValueError(f"{path} is named for two outputs. Give each a name of its own.")
        if real.is_dir() or path.endswith(("/", os.sep)):
            raise ValueError(f'"{path}" is a folder. Name a file to write.')
        if descriptor_of(path) is None:
            check_writable(path)
        taken.add(os.path.normcase(real))


def check_writable(path: PathLike) -> None:
    real = Path(os.path.realpath(path))
    if not real.parent.is_dir():
        raise ValueError(f"Cannot write {path}: the folder {real.parent} does not exist.")
    if not os.access(real if real.exists() else real.parent, os.W_OK):
        raise ValueError(f"Cannot write {path}: permission denied.")


def descriptor_of(path: PathLike) -> int | None:
    """The number of the open file that a name such as /dev/stdout stands for."""
    for _ in range(_MOST_LINKS):
        folder, name = os.path.split(path)
        folder = os.path.realpath(folder)
        if name.isdecimal() and re.fullmatch(rf"/(dev|proc/{os.getpid()}(/task/\d+)?)/fd", folder):
            return int(name)
        if not os.path.islink(path):
            break
        path = os.path.join(folder, os.readlink(path))
    return None


def draft_name() -> str:
    return f".outskirts-{os.urandom(6).hex()}.part"


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """Yield a binary file that takes the place of `path` once the block has succeeded."""
    descriptor = descriptor_of(path)
    if descriptor is not None or (os.path.exists(path) and not os.path.isfile(path)):
        # A device or a pipe cannot be replaced, and a file that is open goes on where it stands.
        with open(path if descriptor is None else os.dup(descriptor), "wb") as stream:
            yield stream
        return
    target = os.path.realpath(path)
    draft = os.path.join(os.path.dirname(target), draft_name())
    with cleaning_up_when_terminated():
        try:
            with open(draft, "xb") as file:
                has_owner = not os.path.exists(target) or _take_on_identity(draft, target)
                yield file
                file.flush()
                os.fsync(file.fileno())
            # Only an overwrite keeps an owner to whom this process cannot give a file.
            (os.replace if has_owner else shutil.copyfile)(draft, target)
        except OSError as error:
            if error.filename == draft or error.errno in (errno.ENOSPC, errno.EFBIG):
                raise type(error)(error.errno, error.strerror, os.fspath(path)) from None
            raise
        finally:
            with suppress(OSError):
                os.unlink(draft)


@contextmanager
def cleaning_up_when_terminated() -> Iterator[None]:
    """Where SIGTERM or SIGHUP would end the process at once, the block is unwound first.

    The process still ends by that signal, and a handler of the host's own is left alone.
    """
    arrived: list[int] = []

    def unwind(number: int, _: object) -> None:
        arrived.append(number)
        sys.exit(128 + number)

    taken = [
        number
        for number in signal.Signals
        if number.name in ("SIGTERM", "SIGHUP")
        and signal.getsignal(number) == signal.SIG_DFL
        and threading.current_thread() is threading.main_thread()
    ]
    try:
        for number in taken:
            signal.signal(number, unwind)
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
        if arrived:
            signal.raise_signal(arrived[0])


def _take_on_identity(draft: str, target: str) -> bool:
    """Copy the permissions, and say whether the owner and the group could be copied too."""
    shutil.copystat(target, draft)
    old, new = os.stat(target), os.stat(draft)
    try:
        if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
            os.chown(draft, old.st_uid, old.st_gid)
    except OSError:
        return False
    return True


def _same_file(output: Path, source: PathLike) -> bool:
    try:
        status = os.fstat(sys.stdin.fileno()) if source == "-" else os.stat(source)
        return output.is_file() and os.path.samestat(output.stat(), status)
    except OSError:
        return False
