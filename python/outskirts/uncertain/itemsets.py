"""Frequent itemsets in transactions whose items are only probably there."""

from collections.abc import Hashable, Iterable, Mapping
from numbers import Real

import numpy as np

from outskirts import _core
from outskirts._base.native import run_with
from outskirts._base.rules import POSITIVE, check, whole


def frequent_itemsets[Item: Hashable](
    transactions: Iterable[Mapping[Item, float]], min_support: float, *, max_itemsets: int = 200_000
) -> dict[frozenset[Item], float]:
    """Every itemset whose expected support is high enough.

    Parameters
    ----------
    transactions : iterable of dict
        Each is `{item: probability}`.
    min_support : float
        The least expected number of transactions that hold all of an itemset: a count, not a share.
    max_itemsets : int, default=200000
        More results than this are refused.

    Returns
    -------
    dict
        Each itemset, as a frozenset, with its expected support.

    Examples
    --------
    >>> from outskirts.uncertain import frequent_itemsets
    >>> frequent_itemsets([{"tea": 1.0, "milk": 0.5}, {"tea": 0.5}], min_support=1)
    {frozenset({'tea'}): 1.5}
    """
    rules = {"min_support": POSITIVE, "max_itemsets": whole(1)}
    check(rules, min_support=min_support, max_itemsets=max_itemsets)
    codes: dict[Item, int] = {}
    ends, entries, probabilities = [], [], []
    for position, transaction in enumerate(transactions):
        if not isinstance(transaction, Mapping):
            raise TypeError(
                f"Transaction {position} is a {type(transaction).__name__}, not a dict of "
                "{item: probability}. For certain items, use dict.fromkeys(items, 1.0)."
            )
        for item, p in transaction.items():
            if not ((type(p) is float or isinstance(p, Real | np.bool_)) and 0 <= p <= 1):
                raise ValueError(
                    f"Transaction {position} gives {item!r:.40} the probability {p!r:.40}, which "
                    "must be a number from 0 to 1."
                )
            entries.append(codes.setdefault(item, len(codes)))
            probabilities.append(p)
        ends.append(len(entries))
    parents, added, supports = _core.uncertain.frequent_itemsets(
        np.array(ends, np.int64),
        np.array(entries, np.int64),
        np.array(probabilities, np.float64),
        len(codes),
        min_support,
        max_itemsets,
        run_with(1),
    )
    items = list(codes)
    itemsets: list[frozenset[Item]] = [frozenset()]
    for parent, code in zip(parents.tolist(), added.tolist(), strict=True):
        itemsets.append(itemsets[parent] | {items[code]})
    return dict(zip(itemsets[1:], supports.tolist(), strict=True))
