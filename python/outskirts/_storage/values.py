"""Fitted state to and from plain data. Decoding builds listed classes only, and runs no code."""

from dataclasses import fields
from typing import Any, get_args, get_origin

import numpy as np

from outskirts import _core
from outskirts._base.types import Floats, Integers
from outskirts._storage.registry import RECORDS, fields_of


def encode_fields(named: dict[str, Any], arrays: list[Any]) -> dict[str, Any]:
    """Arrays are appended to `arrays`, and stand in the result as their positions there."""
    return {name: _encode(value, arrays) for name, value in named.items()}


def decode_fields(named: dict[str, Any], arrays: list[Any]) -> dict[str, Any]:
    return {name: _decode(value, arrays) for name, value in named.items()}


def _encode(value: Any, arrays: list[Any]) -> Any:
    kind = type(value)
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if kind is list:
        return [_encode(item, arrays) for item in value]
    if kind is dict:
        return {"dict": encode_fields(value, arrays)}
    if kind.__module__.startswith("outskirts._core."):
        area = kind.__module__.rpartition(".")[2]
        return {"native": [area, kind.__name__, encode_fields(value.state(), arrays)]}
    if RECORDS.get(kind.__name__) is kind:
        return {"record": [kind.__name__, encode_fields(fields_of(value), arrays)]}
    if kind in (tuple, set, range):
        return {"tuple": _encode(list(value), arrays)}
    array = np.asarray(value)
    if array.dtype.str[1:] in ("f8", "f4", "i8", "u4", "b1"):
        arrays.append(array)
        return {"array": len(arrays) - 1}
    if array.ndim == 0:
        raise TypeError(f"A {kind.__name__} cannot be saved as data.")
    return {"listed": _encode(array.tolist(), arrays)}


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
        case {"dict": named}:
            return decode_fields(named, arrays)
        case {"native": [area, name, named]}:
            return vars(vars(_core)[area])[name].from_state(decode_fields(named, arrays))
        case {"record": [name, named]}:
            return _checked(RECORDS[name](**decode_fields(named, arrays)))
        case dict():
            raise ValueError("it holds a value of an unknown kind")
    return value


def _checked(part: Any) -> Any:
    for field in fields(part):
        if not _is_of_type(getattr(part, field.name), field.type):
            raise ValueError(f"the {field.name} of a {type(part).__name__} has the wrong type")
    if hasattr(part, "check"):
        part.check()
    return part


def _is_of_type(value: Any, annotation: Any) -> bool:
    if annotation in (Floats, Integers):
        dtype = np.float64 if annotation == Floats else np.int64
        return isinstance(value, np.ndarray) and value.dtype == dtype
    origin, inner = get_origin(annotation), get_args(annotation)
    if origin in (list, dict):
        items = value.values() if isinstance(value, dict) else value
        return isinstance(value, origin) and all(_is_of_type(item, inner[-1]) for item in items)
    if inner:  # a union
        return any(_is_of_type(value, choice) for choice in inner)
    return isinstance(value, annotation)
