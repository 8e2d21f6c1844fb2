"""Which texts are read."""

from collections.abc import Iterator

import numpy as np

from outskirts import _core
from outskirts._base.types import Floats
from outskirts.tables.planning.casting import Cast
from outskirts.tables.planning.selection import evidence_in, rows_to_judge_by
from outskirts.tables.transforms.base import EVIDENCE, deviation
from outskirts.tables.transforms.text import Text, plain_texts

_FEWEST_TEXTS = 20
_UNUSUALNESS = {"rarity": deviation(0.08), "length_gap": deviation(0.02)}


def fit_texts(cast: Cast, verdicts: Floats) -> Iterator[Text]:
    """Where there are flags and other columns, only the texts that tell of the flags."""
    for name in cast.texts():
        column, is_entity = cast.key_column(name), name in cast.schema.entities
        if is_entity and not len(verdicts):  # its name is no odder for coming again
            continue
        picks = rows_to_judge_by(verdicts, cast.table.n_rows)
        values, codes = plain_texts(column, cast.table.columns[name].take(picks))
        texts, own = [values[code] for code in codes.tolist()], verdicts[picks[: len(verdicts)]]
        if sum(map(bool, texts)) < _FEWEST_TEXTS:
            continue
        model = _core.context.TextModel(texts, own, cast.run)
        text = Text(model, {"likeness": EVIDENCE} | ({} if is_entity else _UNUSUALNESS), column)
        if len(verdicts) and cast.schema.transforms:
            found = model.measure(texts, text.feature_outputs, cast.run)
            if not np.any(evidence_in(found, own, cast.run) > 0):
                continue
        cast.read(column)
        yield text
