"""Kernel parameters, as the estimators and the plain functions share them."""

from outskirts import _core
from outskirts._base.native import UNWEIGHTED
from outskirts._base.rules import NONE, NOT_NEGATIVE, POSITIVE, check, one_of, whole
from outskirts._base.types import Floats

type Gamma = float | str | None

KERNELS = ("rbf", "linear", "poly")
KERNEL_RULES = {
    "kernel": one_of(*KERNELS),
    "gamma": POSITIVE | one_of("scale", "auto") | NONE,
    "degree": whole(1, 32),
    "coef0": NOT_NEGATIVE,
}
LOF_RULES = KERNEL_RULES | {"kernel": one_of("rbf", "linear"), "n_neighbors": whole(1)}

# An RBF distance stops growing at √2. A wide kernel keeps that ceiling far beyond ordinary
# neighbours, so that LOF can still tell far rows from very far ones.
LOF_GAMMA_FACTOR = 0.01


def choose_gamma(
    gamma: Gamma, rows: Floats, weights: Floats = UNWEIGHTED, factor: float = 1.0
) -> float:
    """'scale' is 1 / the summed variances, 'auto' 1 / columns, and None `factor` x 'scale'."""
    check(KERNEL_RULES, gamma=gamma)
    if gamma == "auto":
        return 1 / int(rows.shape[1])
    if gamma is None or gamma == "scale":
        return _core.pairwise.default_gamma(rows, weights) * (factor if gamma is None else 1)
    return float(gamma)


def make_kernel(
    kernel: str, gamma: float, degree: int = 3, coef0: float = 1.0
) -> _core.pairwise.Kernel:
    check(KERNEL_RULES, kernel=kernel, degree=degree, coef0=coef0)
    return _core.pairwise.Kernel(KERNELS.index(kernel), gamma, degree, coef0)


def lof_options(
    n_neighbors: int, kernel: str, gamma: float, scaled: bool
) -> _core.neighbors.LofOptions:
    check(LOF_RULES, n_neighbors=n_neighbors, kernel=kernel)
    return _core.neighbors.LofOptions(n_neighbors, make_kernel(kernel, gamma), 1e-7 * scaled)
