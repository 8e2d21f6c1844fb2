"""Where each estimator lives. Saved files name classes from this table and no others."""

from importlib import import_module
from typing import Any

ESTIMATORS = {
    "Detector": "detectors.hybrid",
    "SVDD": "detectors.svdd",
    "SoftSVDD": "detectors.svdd",
    "MicroClassifier": "detectors.micro_classifier",
    "KernelLOF": "detectors.lof",
    "KNN": "detectors.knn",
    "CBOD": "detectors.cbod",
    "OversamplingPCA": "detectors.oversampling_pca",
    "PCA": "detectors.pca",
    "Gaussian": "detectors.gaussian",
    "GaussianMixture": "detectors.gaussian_mixture",
    "KDE": "detectors.kde",
    "Univariate": "detectors.univariate",
    "Regression": "detectors.regression",
    "ConvexPeeling": "detectors.convex_peeling",
    "IsolationForest": "detectors.isolation_forest",
    "KernelKMeans": "cluster",
    "OnePass": "cluster",
    "ActiveRelief": "features",
    "BRTree": "index",
    "DensityOutliers": "uncertain",
    "FDBSCAN": "uncertain",
    "TSVC": "uncertain",
}


def estimator_class(name: str) -> Any:
    return getattr(import_module(f"outskirts.{ESTIMATORS[name]}"), name)
