"""Odd shapes, strides and values, in place of a good argument."""

import numpy as np
from hypothesis import strategies as st

from bindings.recording import Recipe, recorded

FLOATS = [0.0, -0.0, 1.0, -1.0, 0.5, 5e-324, 1e-300, 1e-20, 1e20, 1e150, -1e150, 1e308]
FLOATS += [np.inf, -np.inf, np.nan]
INTEGERS = [0, 1, 2, 3, 7, 64, 79, 80, 81, 1000, -1, 2**31, 2**32 - 1, 2**32, 2**63, 2**64 - 1]
SIZES = [0, 1, 2, 3, 5, 16, 17, 33, 80, 161]


def _unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


LAYOUTS = [
    np.asfortranarray,
    np.transpose,
    np.ravel,
    _unaligned,
    lambda array: array[None],
    lambda array: array[::-1],
    lambda array: array[..., ::2],
    lambda array: np.broadcast_to(array[:1], array.shape),
    lambda array: np.sort(array, axis=0),
    lambda array: array.sum(),
    lambda array: array.astype(array.dtype.newbyteorder()),
    lambda array: array.astype(np.float32),
    lambda array: array.astype(np.int8),
    lambda array: array.astype(object),
]


def _spoiled_array(array, random):
    cells = FLOATS if array.dtype.kind == "f" else INTEGERS
    cell = np.array(random.choice(cells)).astype(array.dtype)
    change = random.choice(["layout", "shape", "cell", "cells", "factor"])
    if change == "layout":
        return random.choice(LAYOUTS)(array)
    if change == "shape":
        return np.resize(array, [random.choice([size, *SIZES]) for size in array.shape])
    if change == "factor":
        return array * cell
    array = array.copy()
    start = random.randrange(array.size + 1) if change == "cell" else 0
    array.flat[start :: array.size + 1 if change == "cell" else random.choice([1, 2, 3, 7])] = cell
    return array


def spoiled(value, random):
    if isinstance(value, np.ndarray) and value.ndim and value.dtype != object:
        return _spoiled_array(value, random)
    if isinstance(value, Recipe):
        return Recipe(value.kind, spoiled(value.arguments, random))
    if isinstance(value, dict):
        name = random.choice(list(value))
        return value | {name: spoiled(value[name], random)}
    if isinstance(value, tuple):
        at = random.randrange(len(value))
        return (*value[:at], spoiled(value[at], random), *value[at + 1 :])
    if isinstance(value, str | bytes):
        cut = random.randrange(len(value) + 1)
        return random.choice([value[:cut], value[cut:], value * 40, b"\xff\xe2\x88", "1e999", '"'])
    if callable(value):
        return random.choice([lambda *_: [], lambda *_: "x", lambda *given: given[-1] * np.nan])
    if isinstance(value, list) and value and not isinstance(value[0], int | float):
        return list(spoiled(tuple(value), random))[: random.choice([1, 2, None, None])]
    if isinstance(value, list):
        cells = FLOATS if value and isinstance(value[0], float) else INTEGERS
        return [random.choice(cells) for _ in range(random.randrange(4))]
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return random.choice(INTEGERS)
    if isinstance(value, float):
        return random.choice(FLOATS)
    if value is None:
        return random.choice(FLOATS + INTEGERS)
    kin = [each for each in recorded()[1] if isinstance(each, type(value).__mro__[:-2] or ())]
    return random.choice([*kin, None]) if random.random() < 0.8 else random.choice(recorded()[1])


def resized(value, rows, columns):
    """All the arrays together, so that they still agree and the call gets past its checks."""
    if type(value) is tuple:
        return tuple(resized(part, rows, columns) for part in value)
    if not isinstance(value, np.ndarray):
        return value
    if len(value) != 80:
        return value[value < rows] if value.dtype.kind == "i" else value
    return np.resize(value, (rows, columns)[: value.ndim])


@st.composite
def spoiled_calls(draw, calls):
    random = draw(st.randoms(use_true_random=True))
    arguments = random.choice(calls)
    if random.random() < 0.3:
        arguments = resized(arguments, random.choice(SIZES), random.choice([3, 3, 0, 1, 2, 17]))
    with np.errstate(all="ignore"):
        for _ in range(random.choice([0, 1, 1, 1, 2, 3]) if arguments else 0):
            arguments = spoiled(arguments, random)
    return arguments


def built(value):
    return value.kind(*map(built, value.arguments)) if isinstance(value, Recipe) else value
