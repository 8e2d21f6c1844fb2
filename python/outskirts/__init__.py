"""Outlier detection for tables whose labels are imperfect.

A *flag* is a user's label that a row is an outlier, and an *alarm* is the model's answer that it
is one. A *verdict* is a reviewer's.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# Importing an estimator enters it in the registry that `load` and `scan` go by.
from outskirts import cluster as cluster
from outskirts import features as features
from outskirts import index as index
from outskirts import uncertain as uncertain
from outskirts._audit import audit as audit
from outskirts._base.labels import labels as labels
from outskirts._base.native import build_info as build_info
from outskirts._base.version import __version__ as __version__
from outskirts._core import Cancelled as Cancelled
from outskirts._storage.models import load as load
from outskirts._storage.registry import ESTIMATORS as _ESTIMATORS
from outskirts.detectors.cbod import CBOD as CBOD
from outskirts.detectors.convex_peeling import ConvexPeeling as ConvexPeeling
from outskirts.detectors.ensemble import Detector as Detector
from outskirts.detectors.gaussian import Gaussian as Gaussian
from outskirts.detectors.gaussian_mixture import GaussianMixture as GaussianMixture
from outskirts.detectors.isolation_forest import IsolationForest as IsolationForest
from outskirts.detectors.kde import KDE as KDE
from outskirts.detectors.knn import KNN as KNN
from outskirts.detectors.lof import KernelLOF as KernelLOF
from outskirts.detectors.micro_classifier import MicroClassifier as MicroClassifier
from outskirts.detectors.oversampling_pca import OversamplingPCA as OversamplingPCA
from outskirts.detectors.pca import PCA as PCA
from outskirts.detectors.regression import Regression as Regression
from outskirts.detectors.svdd import SVDD as SVDD
from outskirts.detectors.svdd import SoftSVDD as SoftSVDD
from outskirts.detectors.univariate import Univariate as Univariate

if TYPE_CHECKING:
    from outskirts.findings import Findings as Findings
    from outskirts.findings import scan as scan
    from outskirts.review import Review as Review

__all__ = ["Cancelled", "Findings", "Review", "audit", "build_info", "labels", "load", "scan"]
__all__ += sorted(_ESTIMATORS.keys() & globals().keys())

_SUBMODULES = (
    "cluster", "core", "distributed", "features", "findings", "index", "likelihood",
    "model_selection", "plot", "review", "uncertain",
)  # fmt: skip


def __getattr__(name: str) -> Any:
    """The jobs on whole tables are imported on first use, so that a service starts quickly."""
    if name in _SUBMODULES:
        return import_module(f"outskirts.{name}")
    if home := {"scan": "findings", "Findings": "findings", "Review": "review"}.get(name):
        return getattr(import_module(f"outskirts.{home}"), name)
    raise AttributeError(f"module 'outskirts' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_SUBMODULES, "__version__"]
