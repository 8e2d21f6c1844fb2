"""Estimators' parameters: each is declared once, with its default and the rule for its values."""

from dataclasses import dataclass, field
from typing import Any, Literal, dataclass_transform

from outskirts._base.rules import Rule


def parameter(rule: Rule, *, default: Any, kw_only: bool = True) -> Any:
    """The constructor stores it unchecked, as scikit-learn asks, and `fit` applies the rule."""
    return field(default=default, kw_only=kw_only, metadata={"rule": rule})


def fitted(*, init: Literal[False] = False) -> Any:
    """Declares an attribute that `fit` sets."""
    return field(init=init)


@dataclass_transform(eq_default=False, kw_only_default=True, field_specifiers=(parameter, fitted))
def with_parameters[Kind: type](kind: Kind) -> Kind:
    """Write a class's constructor from its own parameters and those that it inherits."""
    dataclass(eq=False, repr=False, kw_only=True)(kind)
    return kind
