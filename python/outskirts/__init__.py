"""Outlier detection for tables whose labels are imperfect."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from outskirts._core import Cancelled
from outskirts._labels import labels
from outskirts._native import build_info
from outskirts._storage import load

if TYPE_CHECKING:
    from outskirts.detectors.cbod import CBOD
    from outskirts.detectors.convex_peeling import ConvexPeeling
    from outskirts.detectors.gaussian import Gaussian
    from outskirts.detectors.gaussian_mixture import GaussianMixture
    from outskirts.detectors.hybrid import Detector
    from outskirts.detectors.isolation_forest import IsolationForest
    from outskirts.detectors.kde import KDE
    from outskirts.detectors.knn import KNN
    from outskirts.detectors.lof import KernelLOF
    from outskirts.detectors.micro_classifier import MicroClassifier
    from outskirts.detectors.oversampling_pca import OversamplingPCA
    from outskirts.detectors.pca import PCA
    from outskirts.detectors.regression import Regression
    from outskirts.detectors.svdd import SVDD, SoftSVDD
    from outskirts.detectors.univariate import Univariate
    from outskirts.findings import Findings, scan

__version__ = "0.1.0"
__all__ = [
    "CBOD",
    "KDE",
    "KNN",
    "PCA",
    "SVDD",
    "Cancelled",
    "ConvexPeeling",
    "Detector",
    "Findings",
    "Gaussian",
    "GaussianMixture",
    "IsolationForest",
    "KernelLOF",
    "MicroClassifier",
    "OversamplingPCA",
    "Regression",
    "SoftSVDD",
    "Univariate",
    "build_info",
    "labels",
    "load",
    "scan",
]

_SUBMODULES = (
    "cluster", "core", "distributed", "features", "index", "likelihood", "model_selection", "plot",
    "uncertain",
)  # fmt: skip


def __getattr__(name: str) -> Any:
    """Import on first use, so that a service pays only for the model that it loads."""
    from outskirts._catalogue import ESTIMATORS, estimator_class

    if name in _SUBMODULES:
        return import_module(f"outskirts.{name}")
    if name in ("scan", "Findings"):
        return getattr(import_module("outskirts.findings"), name)
    if name in ESTIMATORS and ESTIMATORS[name].startswith("detectors."):
        return estimator_class(name)
    raise AttributeError(f"module 'outskirts' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_SUBMODULES, "__version__"]
