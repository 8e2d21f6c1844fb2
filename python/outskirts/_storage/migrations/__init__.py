"""Steps from each older format version to the next. They work on plain data alone."""

from typing import Any

from outskirts._storage.migrations import version_1

_STEPS = [version_1.to_version_2]


def migrated(content: dict[str, Any], arrays: list[Any], version: int) -> dict[str, Any]:
    """The content in today's format. A step may append to `arrays`."""
    for step in _STEPS[version - 1 :]:
        content = step(content, arrays)
    return content
