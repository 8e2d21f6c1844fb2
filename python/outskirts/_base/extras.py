"""Optional dependencies, imported on use."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Wrap imports, so that a missing package is reported with the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{purpose} needs the package {error.name}, which is not installed. "
            f'In the outskirts source folder, run: pip install ".[{extra}]"',
            name=error.name,
        ) from error
