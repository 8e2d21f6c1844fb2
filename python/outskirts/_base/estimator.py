"""scikit-learn's estimator protocol, without importing scikit-learn."""

import copy
import inspect
import sys
from typing import Any, ClassVar, Self

from outskirts._base.native import run_with
from outskirts._base.rules import check
from outskirts._base.types import Progress, Run


class NotFittedError(ValueError, AttributeError):
    """Raised in place of scikit-learn's class where that library is not loaded."""


class Estimator:
    """Parameters are the constructor's arguments. `fit` sets all fitted state in one step."""

    _estimator_kind: ClassVar[str | None] = None

    n_jobs: int | None
    progress: Progress | None

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments, by name. `deep` changes nothing."""
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        """Change some of the constructor's arguments, and return the estimator."""
        known = self.get_params()
        if unknown := params.keys() - known.keys():
            raise ValueError(
                f"Invalid parameter {min(unknown)!r} for {type(self).__name__}. "
                f"Its parameters are {', '.join(known)}."
            )
        vars(self).update(params)
        return self

    def get_metadata_routing(self) -> Any:
        """Which arguments of `fit`, beyond X and y, scikit-learn's metadata routing passes: all."""
        from sklearn.utils.metadata_routing import MetadataRequest

        if hasattr(self, "_metadata_request"):
            return copy.deepcopy(self._metadata_request)
        request = MetadataRequest(owner=type(self).__name__)
        for name in list(inspect.signature(self.fit).parameters)[2:]:  # type: ignore[attr-defined]
            request.fit.add_request(param=name, alias=True)
        return request

    def set_fit_request(self, **requests: bool | str | None) -> Self:
        """Change what the routing passes to `fit`, as in `set_fit_request(sample_weight=False)`."""
        request = self.get_metadata_routing()
        for name, alias in requests.items():
            if name not in request.fit.requests:
                raise TypeError(f"{type(self).__name__}.fit takes no {name}.")
            request.fit.add_request(param=name, alias=alias)
        self._metadata_request: Any = request  # by this name, scikit-learn's `clone` copies it
        return self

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
        return True

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type=self._estimator_kind, target_tags=TargetTags(required=False))

    def _check_parameters(self) -> None:
        declared = getattr(self, "__dataclass_fields__", {}).values()
        check({p.name: p.metadata["rule"] for p in declared if p.metadata}, **vars(self))

    def _run(self) -> Run:
        return run_with(self.n_jobs, self.progress)

    def _require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            error = getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", NotFittedError)
            raise error(f"This {type(self).__name__} is not fitted yet. Call fit first.")

    def _set_fitted(self, **attributes: Any) -> None:
        """One dictionary update, which neither Ctrl-C nor another thread can see half done."""
        vars(self).update(attributes)

    def _snapshot(self) -> Self:
        """The fitted estimator as it is now. A call that reads it cannot mix two fits."""
        self._require_fitted()
        snapshot = object.__new__(type(self))
        vars(snapshot).update(vars(self))
        return snapshot
