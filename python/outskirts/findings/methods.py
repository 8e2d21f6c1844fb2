"""Detectors by their command-line names."""

import re
from typing import Any

from outskirts._base.wording import quoted
from outskirts._storage.registry import ESTIMATORS
from outskirts.detectors.base import OutlierDetector
from outskirts.pipeline import DEFAULT_FALSE_ALARM_RATE

# "SoftSVDD" is the method "soft-svdd".
METHODS = {
    re.sub("(?<=[a-z])(?=[A-Z])", "-", name).lower(): kind
    for name, kind in sorted(ESTIMATORS.items())
    if issubclass(kind, OutlierDetector)
}
DEFAULT_METHOD = "detector"


def method_name(given: str) -> str:
    """The listed name for "soft-svdd", "soft_svdd" or "SoftSVDD"."""

    def plain(name: str) -> str:
        return name.lower().replace("-", "").replace("_", "")

    for name in METHODS:
        if plain(given) == plain(name):
            return name
    raise ValueError(f"There is no method {quoted(given)}. Choose from {', '.join(METHODS)}.")


def make_detector(method: Any, **settings: Any) -> Any:
    """A new detector, from a name or like a given one, whose own settings then take precedence."""
    if isinstance(method, str):
        kind, own = METHODS[method_name(method)], {}
        # One default for every name, although a few classes have a threshold rule of their own.
        if settings.get("false_alarm_rate") is None:
            settings["false_alarm_rate"] = DEFAULT_FALSE_ALARM_RATE
    else:
        kind, own = type(method), method.get_params()
        if settings.get("false_alarm_rate") is not None:
            del own["false_alarm_rate"]
    chosen = {name: value for name, value in settings.items() if value is not None}
    return kind(**chosen | {n: v for n, v in own.items() if v is not None or n not in chosen})
