"""Detectors by their command-line names, and the progress callback that they share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

import outskirts

from .._catalogue import estimator_class
from ..detectors import METHODS
from ..tables.cells import quoted

# Called with a stage's name and the fraction done; returning False cancels the work.
Progress: TypeAlias = Callable[[str, float], object]

DEFAULT_METHOD = next(name for name, kind in METHODS.items() if kind == "Detector")
DEFAULT_FALSE_ALARM_RATE = 0.01


def method_name(given: str) -> str:
    """The listed name for "soft-svdd", "soft_svdd" or "SoftSVDD"."""

    def plain(name: str) -> str:
        return name.lower().replace("-", "").replace("_", "")

    for name, kind in METHODS.items():
        if plain(given) in (plain(name), plain(kind)):
            return name
    raise ValueError(f"There is no method {quoted(given)}. Choose from {', '.join(METHODS)}.")


def make_detector(method: Any, **settings: Any) -> Any:
    """A new detector, from a name or like a given one, whose own settings then take precedence."""
    if isinstance(method, str):
        kind, own = estimator_class(METHODS[method_name(method)]), {}
        # One default for every name, although a few classes have a threshold rule of their own.
        if settings.get("false_alarm_rate") is None:
            settings["false_alarm_rate"] = DEFAULT_FALSE_ALARM_RATE
    else:
        kind, own = type(method), method.get_params()
        if settings.get("false_alarm_rate") is not None:
            del own["false_alarm_rate"]
    chosen = {name: value for name, value in settings.items() if value is not None}
    return kind(**chosen | {n: v for n, v in own.items() if v is not None or n not in chosen})


def tell(progress: Progress | None, stage: str, fraction: float) -> None:
    if progress is not None and progress(stage, fraction) is False:
        raise outskirts.Cancelled("The progress callback returned False.")
