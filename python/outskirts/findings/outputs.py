"""What `scan` and `score` both write, and where they may write it."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..tables.cells import Floats, name_key

PathLike: TypeAlias = str | os.PathLike[str]
_OWN_NAMES = {"row", "score", "p value", "outlier", "label", "probability", "reasons"}


def scored_columns(
    positions: NDArray[np.intp],
    id_name: str | None,
    ids: list[str],
    scores: Floats,
    p_values: Floats,
    is_outlier: NDArray[np.bool_],
) -> dict[str, Any]:
    """The first columns of every output."""
    columns: dict[str, Any] = {"row": positions + 1}
    if id_name is not None:
        columns[f"{id_name} (id)" if name_key(id_name) in _OWN_NAMES else id_name] = ids
    return columns | {"score": scores, "p_value": p_values, "outlier": is_outlier}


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
        if not real.parent.is_dir():
            raise ValueError(f"Cannot write {path}: the folder {real.parent} does not exist.")
        if not os.access(real if real.exists() else real.parent, os.W_OK):
            raise ValueError(f"Cannot write {path}: permission denied.")
        taken.add(os.path.normcase(real))


def _same_file(output: Path, source: PathLike) -> bool:
    try:
        status = os.fstat(sys.stdin.fileno()) if source == "-" else os.stat(source)
        return output.is_file() and os.path.samestat(output.stat(), status)
    except OSError:
        return False
