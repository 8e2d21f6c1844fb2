"""scikit-learn's estimator protocol, without importing scikit-learn."""

import inspect
import os
import sys
from typing import Any, ClassVar, Self

from outskirts import _native, _storage
from outskirts._inputs import Columns
from outskirts._parameters import CALLABLE, FLAG, NONE, Rule, check


class NotFittedError(ValueError, AttributeError):
    """Raised in place of scikit-learn's class where that library is not loaded."""


class Estimator:
    """Parameters are the constructor's arguments. `fit` sets all fitted state in one step."""

    # Each class lists the rules for the parameters that it adds.
    _rules: ClassVar[dict[str, Rule]] = {"scale": FLAG, "progress": CALLABLE | NONE}
    _estimator_kind: ClassVar[str | None] = None

    n_jobs: int | None
    progress: _native.Progress | None
    _columns: Columns

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        known = self.get_params()
        if unknown := params.keys() - known.keys():
            raise ValueError(
                f"Invalid parameter {min(unknown)!r} for {type(self).__name__}. "
                f"Its parameters are {', '.join(known)}."
            )
        vars(self).update(params)
        return self

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fitted model, atomically, for `outskirts.load`."""
        self._require_fitted()
        _storage.save(self, path)

    @property
    def n_features_in_(self) -> int:
        return self._columns.count

    @property
    def feature_names_in_(self) -> Any:
        return self._columns.name_array()

    @property
    def schema_(self) -> Any:
        """The column roles of a model fitted on a raw table; otherwise None."""
        return self._columns.schema

    def __repr__(self) -> str:
        defaults = inspect.signature(type(self)).parameters
        changed = (
            f"{name}={value!r}"
            for name, value in self.get_params().items()
            if repr(value) != repr(defaults[name].default)
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).copy().items() if name != "_lock"}

    def __sklearn_is_fitted__(self) -> bool:
        return "_columns" in vars(self)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type=self._estimator_kind, target_tags=TargetTags(required=False))

    def _store(self, arguments: dict[str, Any]) -> None:
        """Keep a constructor's `locals()` as attributes, unchecked, as scikit-learn asks."""
        vars(self).update({name: value for name, value in arguments.items() if name != "self"})

    def _check_loaded(self) -> None:
        """Raise if state read from a file is inconsistent. Compiled models check their own."""
        count, names, categorical, schema = self._columns
        if (
            not all(0 <= column < count for column in categorical)
            or (names is not None and len(names) != count)
            or (schema is not None and schema.names != names)
        ):
            raise ValueError("its columns do not fit together")

    def _check_parameters(self) -> None:
        rules: dict[str, Rule] = {}
        for kind in reversed(type(self).__mro__):
            rules |= vars(kind).get("_rules", {})
        check(rules, **vars(self))

    def _run(self) -> _native.Run:
        return _native.run_with(self.n_jobs, self.progress)

    def _require_fitted(self) -> None:
        if "_columns" not in vars(self):
            error = getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", NotFittedError)
            raise error(f"This {type(self).__name__} is not fitted yet. Call fit first.")

    def _rows(self, X: Any) -> _native.Floats:
        """New rows, with the columns that the model was fitted on."""
        self._require_fitted()
        return self._columns.rows_of(X, type(self).__name__)

    def _set_fitted(self, **attributes: Any) -> None:
        """One dictionary update, which neither Ctrl-C nor another thread can see half done."""
        vars(self).update(attributes)
