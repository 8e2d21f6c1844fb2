"""The detectors. Import them from `outskirts`."""

# The names that `scan(method=...)` and `--method` take.
METHODS = {
    "detector": "Detector",
    "svdd": "SVDD",
    "soft-svdd": "SoftSVDD",
    "micro-classifier": "MicroClassifier",
    "kernel-lof": "KernelLOF",
    "isolation-forest": "IsolationForest",
    "knn": "KNN",
    "gaussian": "Gaussian",
    "gaussian-mixture": "GaussianMixture",
    "kde": "KDE",
    "univariate": "Univariate",
    "regression": "Regression",
    "convex-peeling": "ConvexPeeling",
    "cbod": "CBOD",
    "oversampling-pca": "OversamplingPCA",
    "pca": "PCA",
    "density-outliers": "DensityOutliers",
}
