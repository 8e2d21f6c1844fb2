"""Estimators to and from plain data. Loading builds listed classes only, and runs no code."""

import os
from importlib import import_module
from typing import Any

import numpy as np

from outskirts import _container, _core
from outskirts._catalogue import ESTIMATORS, estimator_class

# Named tuples that fitted state is made of. Their names and fields are part of the format.
_RECORDS = {
    "Calibration": "_calibration",
    "Columns": "_inputs",
    "FittedState": "detectors.base",
}


def save(estimator: Any, path: str | os.PathLike[str]) -> None:
    name = type(estimator).__name__
    if name not in ESTIMATORS or type(estimator) is not estimator_class(name):
        raise TypeError(f"{name} is a subclass, which a data-only file cannot hold. Use pickle.")
    estimator._check_parameters()  # as loading will
    state = estimator.__getstate__()
    parameters = {key: state.pop(key) for key in estimator.get_params()}
    fitted = {key: value for key, value in state.items() if _is_fitted_name(key)}
    # A callback and a generator are not data, and no fitted model needs them.
    parameters.pop("progress", None)
    if not isinstance(parameters.get("random_state", 0), int | np.integer):
        parameters["random_state"] = None
    arrays: list[Any] = []
    content = {
        "class": name,
        "parameters": _encode_fields(parameters, arrays),
        "fitted": _encode_fields(fitted, arrays),
    }
    _container.write(path, content, arrays)


def load(path: str | os.PathLike[str]) -> Any:
    """Open a model written by its `save` method."""
    header, body = _container.read(path)
    try:
        content, arrays = _container.unpack(header, body)
        if content["class"] in ESTIMATORS:
            return _build(content, arrays)
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError) as e:
        raise _container.damaged(path, f"its content is not a valid model ({e!s:.200})") from e
    raise ValueError(
        f"{os.fspath(path)} holds a {content['class']!r:.80}, which this release does not have. "
        "Upgrade outskirts."
    )


def _build(content: dict[str, Any], arrays: list[Any]) -> Any:
    kind = estimator_class(content["class"])
    estimator = kind(**_decode_fields(content["parameters"], arrays))
    estimator._check_parameters()
    fitted = _decode_fields(content["fitted"], arrays)
    if any(hasattr(kind, name) or not _is_fitted_name(name) for name in fitted):
        raise ValueError("it holds a field that no model has")
    estimator._set_fitted(**fitted)
    estimator._check_loaded()
    return estimator


def _is_fitted_name(name: str) -> bool:
    return name.startswith("_") or name.endswith("_")


def _encode_fields(fields: dict[str, Any], arrays: list[Any]) -> dict[str, Any]:
    return {name: _encode(value, arrays) for name, value in fields.items()}


def _encode(value: Any, arrays: list[Any]) -> Any:
    kind = type(value)
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if kind is list:
        return [_encode(item, arrays) for item in value]
    if kind.__module__.startswith("outskirts._core."):
        area = kind.__module__.rpartition(".")[2]
        return {"native": [area, kind.__name__, _encode_fields(value.state(), arrays)]}
    if kind.__name__ in _RECORDS:
        return {"record": [kind.__name__, _encode_fields(value._asdict(), arrays)]}
    if kind.__name__ == "Schema":
        return {"schema": value.to_state()}
    if kind in (tuple, set, range):
        return {"tuple": _encode(list(value), arrays)}
    array = np.asarray(value)
    if array.dtype.str[1:] in ("f8", "f4", "i8", "u4", "b1"):
        arrays.append(array)
        return {"array": len(arrays) - 1}
    if array.ndim == 0:
        raise TypeError(f"A {kind.__name__} cannot be saved as data.")
    return {"listed": _encode(array.tolist(), arrays)}


def _decode_fields(fields: dict[str, Any], arrays: list[Any]) -> dict[str, Any]:
    return {name: _decode(value, arrays) for name, value in fields.items()}


def _decode(value: Any, arrays: list[Any]) -> Any:
    match value:
        case list():
            return [_decode(item, arrays) for item in value]
        case {"array": int(position)}:
            return arrays[position]
        case {"listed": list(items)}:
            return np.array(items)
        case {"tuple": list(items)}:
            return tuple(_decode(items, arrays))
        case {"native": [area, name, fields]}:
            return vars(vars(_core)[area])[name].from_state(_decode_fields(fields, arrays))
        case {"record": [name, fields]}:
            record = getattr(import_module(f"outskirts.{_RECORDS[name]}"), name)
            return record(**_decode_fields(fields, arrays))
        case {"schema": state}:
            from outskirts.tables.schema import Schema

            return Schema.from_state(state)
        case dict():
            raise ValueError("it holds a value of an unknown kind")
    return value
