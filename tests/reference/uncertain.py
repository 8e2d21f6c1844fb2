"""Slow, obvious forms of the methods for values with error bars."""

from itertools import combinations

import numpy as np
from scipy import integrate, stats


def draw(array, count, rng):
    """`count` possible worlds of an UncertainArray."""
    shape = (count, *array.shape)
    uniform = array.distribution == "uniform"
    noise = rng.uniform(-1, 1, shape) if uniform else rng.normal(size=shape)
    return array.values + array.errors * noise


def in_circle(means, deviations, radius):
    """The probability that a Gaussian in the plane falls within `radius` of the origin."""
    (x, y), (sx, sy) = means, deviations
    if sx > sy:
        return in_circle((y, x), (sy, sx), radius)

    def strip(u):
        half = np.sqrt(max(radius**2 - u**2, 0))
        inside = stats.norm.cdf([half - y, -half - y], scale=sy)
        return stats.norm.pdf(u, x, sx) * (inside[0] - inside[1])

    low, high = max(-radius, x - 8 * sx), min(radius, x + 8 * sx)
    return integrate.quad(strip, low, high, epsabs=1e-8)[0] if low < high else 0.0


def isotropic_proximities(values, deviations, eps):
    squared = ((values[:, None] - values) ** 2).sum(axis=2)
    variances = deviations[:, None] ** 2 + deviations**2
    return stats.ncx2.cdf(eps**2 / variances, values.shape[1], squared / variances)


def at_least(count, probabilities):
    exactly = np.ones(1)
    for p in probabilities:
        exactly = np.convolve(exactly, [1 - p, p])
    return exactly[max(count, 0) :].sum()


def fdbscan(proximities, min_samples):
    count = len(proximities)
    cores = np.array(
        [at_least(min_samples - 1, np.delete(proximities[o], o)) for o in range(count)]
    )
    reaches = np.zeros((count, count), bool)
    for o, p in np.argwhere(proximities > 0.5):
        further = at_least(min_samples - 2, np.delete(proximities[o], [o, p]))
        reaches[o, p] = o != p and proximities[o, p] * further > 0.5
    linked = (reaches | reaches.T) & (cores > 0.5)[:, None]
    labels = np.full(count, -1)
    for seed in np.flatnonzero(linked.any(axis=1)):
        frontier, label = [seed] if labels[seed] < 0 else [], labels.max() + 1
        labels[frontier] = label
        while frontier:
            reached = np.flatnonzero(linked[frontier.pop()] & (labels < 0))
            labels[reached] = label
            frontier += list(reached)
    return labels, cores


def adopted(labels, cores, proximities, values):
    hosts, result = np.flatnonzero((labels >= 0) & (cores > 0.5)), labels.copy()
    for row in np.flatnonzero(labels < 0):
        missed = np.ones(labels.max() + 1)
        for host in hosts[np.argsort(((values[hosts] - values[row]) ** 2).sum(axis=1))]:
            missed[labels[host]] *= 1 - proximities[row, host]
            if missed.min() < 0.5:
                result[row] = missed.argmin()
                break
    return result


def itemset_supports(transactions):
    items = sorted({item for transaction in transactions for item in transaction})
    return {
        frozenset(chosen): sum(np.prod([t.get(item, 0) for item in chosen]) for t in transactions)
        for size in range(1, len(items) + 1)
        for chosen in combinations(items, size)
    }


def beliefs(values, errors, centres, spreads):
    gaps, noise = (values - centres) / spreads, (errors / spreads) ** 2
    prior = np.maximum(1, gaps**2 - 3.5**2 * noise)
    return gaps * prior / (prior + noise), np.sqrt(noise * prior / (prior + noise))


def kernel_terms(points, means, deviations):
    """Each row's contribution to the density at each point."""
    count, width = means.shape
    bandwidth = (4 / (width + 2) / count) ** (1 / (width + 4))
    return stats.norm.pdf(points[:, None], means, np.hypot(bandwidth, deviations)).prod(axis=2)
