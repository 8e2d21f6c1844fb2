"""Files whose checksum is right and whose content is not. Written from docs/saved-models.md.

PYTHONPATH=tests python -m storage.forgery ROUNDS [NAME ...]     # for longer than the tests do
"""

import copy
import hashlib
import json
import math
import random
import struct
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np

import outskirts
from storage.samples import NAMES, STORED, answers, sample

PREFIX = struct.Struct("<8sIQQ")
WHOLES = [-1, 0, 1, 2, 3, 7, 255, 65_536, 2**31 - 1, 2**31, 2**32 - 1, 2**32, 2**62, -(2**63)]
REALS = [math.nan, math.inf, -math.inf, 0.0, -1.0, 0.5, 1e-320, 1e308, -1e308, 1e18]
VALUES = [*WHOLES, *REALS, 10**400, None, True, "", "x", "__class__", [], [[]], {}, {"tuple": []}]


def take_apart(data):
    _, _, header_bytes, _ = PREFIX.unpack_from(data)
    offset = PREFIX.size + header_bytes
    header, arrays = json.loads(data[PREFIX.size : offset]), []
    for dtype, shape in header["arrays"]:
        arrays.append(np.frombuffer(data, dtype, math.prod(shape), offset).reshape(shape))
        offset += arrays[-1].nbytes
    return header["content"], arrays


def header_of(content, arrays):
    return {"content": content, "arrays": [[a.dtype.str, list(a.shape)] for a in arrays]}


def signed(header, arrays, version=2):
    text, body = json.dumps(header).encode(), b"".join(array.tobytes() for array in arrays)
    data = PREFIX.pack(b"\x89OSK\r\n\x1a\n", version, len(text), len(body)) + text + body
    return data + hashlib.sha256(data).digest()


def _places(tree):
    for key in list(tree) if isinstance(tree, dict) else range(len(tree)):
        yield tree, key
        if isinstance(tree[key], dict | list):
            yield from _places(tree[key])


def _alter_header(header, chance):
    places = list(_places(header if chance.random() < 0.15 else header["content"]))
    (parent, key), (other, other_key) = chance.choices(places, k=2)
    match chance.randrange(4):
        case 0:
            del parent[key]
        case 1:
            parent[key] = copy.deepcopy(other[other_key])
        case 2 if type(parent[key]) is int:
            parent[key] += chance.choice([-1, 1])
        case _:
            parent[key] = chance.choice(VALUES)


def _altered_array(array, chance):
    cells = array.ravel().copy()
    odd = np.array(chance.choice(REALS if array.dtype.kind == "f" else WHOLES)).astype(array.dtype)
    at = chance.randrange(len(cells)) if len(cells) else slice(0)
    match chance.randrange(9):
        case 0:
            return cells[: chance.choice([0, 1, len(cells) // 2, -1])]
        case 1:
            return np.append(cells, chance.choice([odd, cells]))
        case 2:
            return chance.choice([cells[:, None], odd, array.astype("<i8"), array.astype("<f8")])
        case 3:
            cells[:] = chance.choice([odd, cells[::-1].copy()])
        case 4 | 5 if array.dtype.kind in "iu":
            cells[at] = cells[at] + np.array(chance.choice([-1, 1])).astype(array.dtype)
        case _:
            cells[at] = odd
    return cells.reshape(array.shape)


def forged(data, chance):
    version = PREFIX.unpack_from(data)[1]
    content, arrays = take_apart(data)
    alters_header = chance.random() < 0.35
    for _ in range(0 if alters_header else chance.choice([1, 1, 1, 2, 3])):
        at = chance.randrange(len(arrays))
        arrays[at] = _altered_array(arrays[at], chance)
    header = header_of(content, arrays)
    if alters_header:
        _alter_header(header, chance)
    return signed(header, arrays, version)


def use(model, rows):
    answers(model, rows)
    if hasattr(model, "explain"):
        model.score_one(rows[0])
        model.explain(rows[:2])
    if hasattr(model, "partial_fit"):
        model.partial_fit(rows)


def fuzz(name, rounds, folder):
    """How many forgeries loaded. Loading or using one may raise ValueError, and nothing else."""
    model, rows = sample(name)
    path = folder / "forged.osk"
    model.save(path)
    # Today's format, and the stored file, which goes through the migrations.
    files, loaded = [path.read_bytes(), (STORED / f"{name}.osk").read_bytes()], 0
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for seed in range(rounds):
            path.write_bytes(forged(files[seed % 3 == 0], random.Random(seed)))
            try:
                model = outskirts.load(path)
                loaded += 1
                use(model, rows)
            except ValueError:
                pass
            except Exception as error:
                error.add_note(f"With forgery {seed} of {name}.")
                raise
    return loaded


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[2:] or NAMES:
            print(name, fuzz(name, int(sys.argv[1]), Path(scratch)), "loaded", flush=True)
