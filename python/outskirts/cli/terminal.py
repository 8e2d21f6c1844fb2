"""Messages and the progress bar, both on standard error."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from outskirts._base.extras import needs_extra
from outskirts._base.types import Progress
from outskirts._base.wording import printable

_KEYWORD = re.compile(r"`([a-z_]+)=([^`]*)`")


def say(message: str) -> None:
    print(printable(_KEYWORD.sub(_as_option, message), 4_000), file=sys.stderr)


def _as_option(keyword: re.Match[str]) -> str:
    """`dates="dmy"` becomes --dates dmy."""
    name, value = keyword[1].replace("_", "-"), keyword[2]
    if value == "False":
        return f"--no-{name}"
    bare = value.strip('"')
    return f"--{name}{'=' if value[:1] == '-' else ' '}{bare if bare.isalnum() else value}".strip()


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
        task = bar.add_task("Starting", total=1.001)  # reaching its total would stop its clock

        def update(stage: str, fraction: float) -> None:
            bar.update(task, description=stage[:1].upper() + stage[1:], completed=fraction)

        yield update
