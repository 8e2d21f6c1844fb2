"""Named columns of cells as a pandas, Polars or Arrow frame."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

import numpy as np

from outskirts.io.cells import Cells, as_list, texts_of

_PACKAGES = {"pandas": "pandas", "polars": "polars", "arrow": "pyarrow"}
FRAME_KINDS = list(_PACKAGES)


def frame_kind(data: object) -> str:
    """pandas, for what is no frame."""
    packages = {kind.__module__.partition(".")[0] for kind in type(data).__mro__}
    return next((kind for kind, package in _PACKAGES.items() if package in packages), "pandas")


def as_frame(columns: Mapping[str, Cells], kind: str, index: Any) -> Any:
    try:
        package = import_module(_PACKAGES[kind])
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"The package {error.name} is not installed. Install it, or ask for another kind of "
            f"frame: {', '.join(FRAME_KINDS)}.",
            name=error.name,
        ) from error
    if kind == "pandas":
        arrays = {
            name: cells if isinstance(cells, np.ndarray) else as_list(cells)
            for name, cells in columns.items()
            if index is None or name not in index.names
        }
        return package.DataFrame(arrays, index=index)
    # These have no column of mixed types.
    typed = {
        name: texts_of(cells) if getattr(cells, "dtype", None) == np.dtype(object) else cells
        for name, cells in columns.items()
    }
    return package.DataFrame(typed) if kind == "polars" else package.table(typed)
