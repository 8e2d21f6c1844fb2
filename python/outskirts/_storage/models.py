"""Estimators to and from files."""

import os
from typing import Any

import numpy as np

from outskirts._base.estimator import Estimator
from outskirts._base.types import PathLike
from outskirts._storage import container
from outskirts._storage.migrations import migrated
from outskirts._storage.registry import ESTIMATORS
from outskirts._storage.values import decode_fields, encode_fields

# The last two are what scikit-learn keeps on an estimator about its place in a pipeline.
_NOT_FITTED_STATE = ("_lock", "_metadata_request", "_sklearn_output_config")


class Storable(Estimator):
    """An estimator that `save` writes and `load` opens."""

    def save(self, path: PathLike) -> None:
        """Write the fitted model for `outskirts.load`.

        Parameters
        ----------
        path : str or path-like
            A file that is there already is replaced only once the new one is complete.
        """
        self._require_fitted()
        name = type(self).__name__
        if ESTIMATORS.get(name) is not type(self):
            raise TypeError(f"{name} is a subclass, which a model file cannot hold. Use pickle.")
        self._check_parameters()  # as loading will
        state = self.__getstate__()
        parameters = {key: state.pop(key) for key in self.get_params()}
        fitted = {key: value for key, value in state.items() if _is_fitted_name(key)}
        # A callback and a generator are not data, and no fitted model needs them.
        parameters.pop("progress", None)
        if not isinstance(parameters.get("random_state", 0), int | np.integer):
            parameters["random_state"] = None
        arrays: list[Any] = []
        content = {
            "class": name,
            "parameters": encode_fields(parameters, arrays),
            "fitted": encode_fields(fitted, arrays),
        }
        container.write(path, content, arrays)

    def _check_loaded(self) -> None:
        """Raise if state read from a file is inconsistent. Records and models check their own."""


def load(path: PathLike) -> Any:
    """Open a model that this release, or any earlier one, has saved. No code in the file is run.

    Parameters
    ----------
    path : str or path-like
        A file that a model's `save` wrote.

    Returns
    -------
    estimator
        Fitted as it was when saved.

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> outskirts.KNN(n_neighbors=5).fit(X).save("model.osk")
    >>> outskirts.load("model.osk")
    KNN(n_neighbors=5)
    """
    version, header, body = container.read(path)
    try:
        content, arrays = container.unpack(header, body)
        if content["class"] in ESTIMATORS:
            return _build(migrated(content, arrays, version), arrays)
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError) as e:
        raise container.damaged(path, f"its content is not a valid model ({e!s:.200})") from e
    raise ValueError(
        f"{os.fspath(path)} holds a {content['class']!r:.80}, which this release does not have. "
        "Upgrade outskirts."
    )


def _build(content: dict[str, Any], arrays: list[Any]) -> Any:
    kind = ESTIMATORS[content["class"]]
    estimator = kind(**decode_fields(content["parameters"], arrays))
    estimator._check_parameters()
    fitted = decode_fields(content["fitted"], arrays)
    if any(hasattr(kind, name) or not _is_fitted_name(name) for name in fitted):
        raise ValueError("it holds a field that no model has")
    estimator._set_fitted(**fitted)
    estimator._check_loaded()
    return estimator


def _is_fitted_name(name: str) -> bool:
    return (name.startswith("_") or name.endswith("_")) and name not in _NOT_FITTED_STATE
