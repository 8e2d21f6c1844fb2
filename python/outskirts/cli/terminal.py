"""Messages and the progress bar, both on standard error."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ..findings.methods import Progress
from ..tables.cells import printable
from ..tables.extras import needs_extra


def say(message: str) -> None:
    print(printable(message, 4_000), file=sys.stderr)


@contextmanager
def progress_bar(wanted: bool = True) -> Iterator[Progress | None]:
    """A callback that draws a bar, or None if no one is watching."""
    if not (wanted and sys.stderr.isatty()):
        yield None
        return
    with needs_extra("cli", "The command line"):
        from rich import console, progress

    with progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=console.Console(stderr=True, highlight=False),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(
            "Starting", total=1.001
        )  # a task that reaches its total stops its clock

        def update(stage: str, fraction: float) -> None:
            bar.update(task, description=stage[:1].upper() + stage[1:], completed=fraction)

        yield update
