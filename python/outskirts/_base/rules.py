"""What values an argument may have, and the message for one that breaks its rule."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np


class Rule(NamedTuple):
    wanted: str
    accepts: Callable[[Any], bool]

    def __or__(self, other: Rule) -> Rule:
        return Rule(
            f"{self.wanted}, or {other.wanted}", lambda v: self.accepts(v) or other.accepts(v)
        )


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.integer | np.floating) and not isinstance(value, bool)


def number(wanted: str, holds: Callable[[float], bool]) -> Rule:
    return Rule(wanted, lambda v: _is_number(v) and abs(v) < math.inf and holds(v))


def between(least: float, most: float) -> Rule:
    return number(f"a number from {least:,} to {most:,}", lambda v: least <= v <= most)


def whole(least: int, most: int = 2_000_000_000) -> Rule:
    return number(
        f"a whole number from {least:,} to {most:,}",
        lambda v: isinstance(v, int | np.integer) and least <= v <= most,
    )


def one_of(*choices: str) -> Rule:
    return Rule(" or ".join(map(repr, choices)), lambda v: isinstance(v, str) and v in choices)


ANY = Rule("anything", lambda v: True)  # for values that are checked where they are used
NONE = Rule("None", lambda v: v is None)
BOOLEAN = Rule("True or False", lambda v: isinstance(v, bool | np.bool_))
CALLABLE = Rule("a function", callable)
SEQUENCE = Rule("a list", lambda v: not isinstance(v, str) and hasattr(v, "__len__"))
POSITIVE = number("a number above 0", lambda v: v > 0)
NOT_NEGATIVE = number("a number of 0 or more", lambda v: v >= 0)
RATE = number("a number between 0 and 1, such as 0.01 for 1%", lambda v: 0 < v < 1)
PART = number("a number of 0 or more and below 1", lambda v: 0 <= v < 1)
SHARE = number("a number above 0 and at most 1", lambda v: 0 < v <= 1)


def check(rules: Mapping[str, Rule], **values: Any) -> None:
    """Check each value that has a rule."""
    for name, value in values.items():
        if name in rules and not rules[name].accepts(value):
            raise ValueError(f"{name} must be {rules[name].wanted}, not {value!r}.")
