"""What a report says of how it was made."""

import hashlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from outskirts._base.version import __version__
from outskirts._results import Origin
from outskirts.findings.preparation import Prepared

_BLOCK_ROWS = 10_000


def origin_of(prepared: Prepared, model: Any, options: Mapping[str, Any]) -> Origin:
    settings = model.get_params()
    seed = settings.pop("random_state", None)
    shown = (f"{n}={v!r}" for n, v in settings.items() if n not in ("n_jobs", "progress"))
    method = f"{type(model).__name__}({', '.join(shown)})"
    given = {name: value for name, value in options.items() if value is not None}
    of_file = prepared.source.checksum
    return Origin(__version__, method, seed, given, of_file or _of_values(prepared), bool(of_file))


def _of_values(prepared: Prepared) -> str:
    digest = hashlib.sha256()
    for values in (prepared.rows, prepared.labels.y if prepared.labels else np.empty(0)):
        for start in range(0, len(values), _BLOCK_ROWS):
            block = values[start : start + _BLOCK_ROWS]
            digest.update(np.where(np.isnan(block), np.nan, block).astype("<f8").tobytes())
    return digest.hexdigest()
