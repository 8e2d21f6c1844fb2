"""Reads a label column as +1 (normal), -1 (outlier) and NaN (unlabelled)."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from outskirts._base.types import Floats, Integers, Mask
from outskirts._base.wording import counted, listed, printable, quoted
from outskirts._storage.registry import record
from outskirts.io.cells import Cells, distinct, texts_of
from outskirts.io.spelling import BLANK_WORDS, FALSE_WORDS, TRUE_WORDS, key_of

_LEAST_BLANK_SHARE = 0.05  # of the unflagged rows


class Labels(NamedTuple):
    """A label column: its name, each row's position among its `texts`, and what those mean.

    In `y`, a reviewer's verdict overrules the column.
    """

    name: str
    texts: list[str]
    codes: Integers
    y: Floats
    description: str


def with_verdicts(labels: Labels | None, verdicts: Mapping[int, str], n_rows: int) -> Labels | None:
    """A table without a label column takes the verdicts for one."""
    texts, codes = ["", "outlier", "normal"], np.zeros(n_rows, np.int64)
    codes[list(verdicts)] = [
        texts.index(word) if word in texts else 0 for word in verdicts.values()
    ]
    if not codes.any():
        return labels
    y = np.array([np.nan, -1, 1])[codes]
    _, finds, cleared = np.bincount(codes, minlength=3).tolist()
    told = f"Verdicts: {counted(finds, 'outlier')} and {counted(cleared, 'normal row')}."
    if labels is None:
        return Labels("verdict", texts, codes, y, told)
    if overruled := int((labels.y == -y).sum()):
        told += f" They overrule {counted(overruled, 'label')}."
    y = np.where(codes > 0, y, labels.y)
    return labels._replace(y=y, description=f"{labels.description} {told}")


def are_checked(y: Floats) -> Mask:
    """The labels that somebody gave. Where nearly every row has one, "normal" is only a default."""
    is_default = np.isnan(y).sum() < _LEAST_BLANK_SHARE * (y != -1).sum()
    return np.asarray(y == -1 if is_default else ~np.isnan(y))


def label_counts(cells: Cells) -> tuple[list[str], Integers, Counter[str]]:
    """The different cells as text, each row's position among them, and how often each occurs."""
    values, codes = distinct(cells)
    texts, counts = texts_of(values), Counter[str]()
    for text, count in zip(texts, np.bincount(codes).tolist(), strict=True):
        counts[text] += count
    return texts, codes, counts


def describe_labels(name: str, counts: Counter[str], signs: dict[str, float]) -> str:
    parts, unlabelled = [], counts.total()
    for sign, meaning in [(-1, "outlier"), (1, "normal")]:
        if spellings := sorted(text for text in counts if signs[text] == sign):
            rows = sum(counts[text] for text in spellings)
            parts.append(f"{listed(spellings, 4)} = {meaning} ({counted(rows, 'row')})")
            unlabelled -= rows
    parts.append(f"{counted(unlabelled, 'row')} unlabelled")
    return f"Label {quoted(name)}: {'; '.join(parts)}."


@record
class LabelCoding:
    """A label column's name, and the user's word on its values."""

    name: str
    outlier: list[str]
    normal: list[str]
    missing: list[str]

    def read(self, cells: Cells, is_part: bool) -> Labels:
        """A part of a table may lack any value."""
        texts, codes, counts = label_counts(cells)
        signs = self.signs(counts, is_part)
        y = np.array([signs[text] for text in texts], float)[codes]
        return Labels(self.name, texts, codes, y, describe_labels(self.name, counts, signs))

    def signs(self, counts: Counter[str], is_part: bool = False) -> dict[str, float]:
        """Without `outlier` or `normal`, the column must be 0/1, true/false or yes/no.

        With one of them, every other filled value means the opposite. With both, other values are
        unlabelled.
        """
        keys = {text: key_of(text) for text in counts}
        outliers = _chosen(self.outlier, keys.values())
        normals = _chosen(self.normal, keys.values())
        blanks = (BLANK_WORDS | {"na"} | set(map(key_of, self.missing))) - outliers - normals
        present = set(keys.values()) - blanks

        if both := outliers & normals:
            raise ValueError(f"{listed(sorted(both))} cannot mean both outlier and normal.")
        if not outliers and not normals:
            if not present <= TRUE_WORDS | FALSE_WORDS:
                raise ValueError(
                    f"Cannot tell which values of {quoted(self.name)} mark an outlier. It holds "
                    f"{_values(counts)}. Name them with `outlier=` or `normal=`."
                )
            outliers = set(TRUE_WORDS)
        elif not is_part and (absent := (outliers | normals) - set(keys.values())):
            raise ValueError(
                f"Column {quoted(self.name)} has no value {listed(sorted(absent))}. "
                f"It holds {_values(counts)}."
            )
        else:
            outliers, normals = _with_synonyms(outliers, present), _with_synonyms(normals, present)
        outliers, normals = outliers or present - normals, normals or present - outliers
        signs = dict.fromkeys(outliers - blanks, -1.0) | dict.fromkeys(normals - blanks, 1.0)
        return {text: signs.get(key, np.nan) for text, key in keys.items()}


def _chosen(values: Collection[object], present: Collection[str]) -> set[str]:
    """The keys of `values`, in which "a,b" is two values unless the column has it as one."""
    keys = set(map(key_of, values))
    return {key_of(part) for key in keys for part in ([key] if key in present else key.split(","))}


def _with_synonyms(chosen: set[str], present: set[str]) -> set[str]:
    """In a column of yes and no, "no" includes "N" and "false"."""
    if len(chosen) == 1 and present <= TRUE_WORDS | FALSE_WORDS:
        return next((set(words) for words in (TRUE_WORDS, FALSE_WORDS) if chosen <= words), chosen)
    return chosen


def _values(counts: Counter[str]) -> str:
    counts = Counter({text: count for text, count in counts.items() if text})
    shown = ", ".join(f'"{printable(text)}" ({count:,})' for text, count in counts.most_common(25))
    more = f" and {len(counts) - 25:,} more values" if len(counts) > 25 else ""
    return shown + more or "only blanks"
