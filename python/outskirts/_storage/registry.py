"""The classes that a saved file may name. Each enters itself, so nothing here imports them."""

from dataclasses import dataclass, field, fields
from typing import Any, dataclass_transform

from outskirts._base.parameters import fitted, parameter, with_parameters

ESTIMATORS: dict[str, Any] = {}
RECORDS: dict[str, Any] = {}


@dataclass_transform(eq_default=False, kw_only_default=True, field_specifiers=(parameter, fitted))
def estimator[Kind: type](kind: Kind) -> Kind:
    """Make a public estimator. A detector among them also becomes a method of `scan`."""
    ESTIMATORS[kind.__name__] = kind if "__init__" in vars(kind) else with_parameters(kind)
    return kind


@dataclass_transform(eq_default=False, frozen_default=True, field_specifiers=(field,))
def record[Kind: type](kind: Kind) -> Kind:
    """Make an immutable part of a fitted model. Its name and its fields are the saved format.

    Loading checks each field against its annotation, and then calls `check`, if there is one.
    """
    kind.__getstate__ = fields_of  # type: ignore[assignment,method-assign]
    RECORDS[kind.__name__] = dataclass(frozen=True, eq=False, repr=False)(kind)
    return kind


def fields_of(part: Any) -> dict[str, Any]:
    """A record's fields, without what it has cached."""
    return {each.name: getattr(part, each.name) for each in fields(part)}


def require_fit(*conditions: object) -> None:
    if not all(conditions):
        raise ValueError("its parts do not fit together")
