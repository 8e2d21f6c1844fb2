"""Oversampling PCA as the paper states it."""

import numpy as np


def leading_axis(X, weights=None):
    return np.linalg.eigh(np.cov(X.T, aweights=weights, bias=True))[1][:, -1]


def exact_scores(X, rows, ratio):
    """Adds each row with the weight of ratio * n copies, and finds the axis again."""
    axis, weights = leading_axis(X), np.r_[np.ones(len(X)), ratio * len(X)]
    return np.array([1 - abs(axis @ leading_axis(np.r_[X, [row]], weights)) for row in rows])


def online_stream(X, rows, ratio, threshold):
    """Each row's score on arrival. Those at or below the threshold are learnt."""
    count, mean, axis = len(X), X.mean(axis=0), leading_axis(X)
    projected = (X - mean).T @ ((X - mean) @ axis)
    scores = []
    for row in rows:
        z = row - mean
        turned = projected / (count * ratio) + (axis @ z) * z
        scores.append(1 - abs(axis @ turned) / np.linalg.norm(turned))
        if scores[-1] <= threshold:
            count += 1
            mean = mean + z / count
            projected = projected + (count - 1) / count * (axis @ z) * z
            axis = projected / np.linalg.norm(projected)
    return np.array(scores)
