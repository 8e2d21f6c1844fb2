"""Scanning a table that holds its own error columns."""

from collections.abc import Sequence
from typing import Any

from outskirts._base.rules import check
from outskirts._base.wording import listed
from outskirts.findings.methods import DEFAULT_METHOD, make_detector
from outskirts.tables.inference import Overrides
from outskirts.uncertain.pairing import PATTERN, paired_names


def with_errors(method: Any, pattern: str | None) -> Any:
    """The method to scan with, given the pattern of the error columns' names."""
    if pattern is None:
        return method
    check({"errors": PATTERN}, errors=pattern)
    model = make_detector("density-outliers" if method == DEFAULT_METHOD else method)
    if "errors" not in model.get_params():
        raise ValueError(
            f"{type(model).__name__} cannot use error bars. Leave out the method, or the errors."
        )
    # Settings that the caller did not choose stay open for scan's own arguments.
    if isinstance(method, str):
        model.set_params(random_state=None)
    return model.set_params(errors=pattern)


def with_error_roles(
    overrides: Overrides, pattern: str, names: Sequence[str], notes: list[str]
) -> Overrides:
    """Paired columns are numbers, even if they never vary. An unused column's errors are unused."""
    pairs = paired_names(pattern, names)
    unused = {overrides.label, overrides.id, *overrides.ignore}
    numeric = [name for pair in pairs.items() if unused.isdisjoint(pair) for name in pair]
    if not numeric:
        raise ValueError(
            f"Every pair of columns that errors={pattern!r} makes is left out of the scan. Keep "
            "one, or scan without the errors."
        )
    ignored = [pairs[name] for name in pairs if name in unused and pairs[name] not in unused]
    before, after = pattern.casefold().split("{}")
    spoken_for = {*unused, *pairs, *pairs.values(), *overrides.numeric, *overrides.categorical}
    if strays := [
        name
        for name in names
        if name not in spoken_for
        and name.casefold().startswith(before)
        and name.casefold().endswith(after)
    ]:
        notes.append(
            f"Named like error columns, but with no column to belong to: {listed(strays, 5)}. "
            "They are scanned as data; rename them, or name them in `ignore=`."
        )
    return overrides._replace(
        numeric=[*overrides.numeric, *numeric], ignore=[*overrides.ignore, *ignored]
    )
