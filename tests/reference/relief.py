"""ReliefF, row by row."""

import numpy as np


def contributions(X, y, k, categorical=()):
    """Each row's vote on each column. Full ReliefF is their mean."""
    spans = np.where(np.ptp(X, axis=0) > 0, np.ptp(X, axis=0), 1)
    votes = np.zeros(X.shape)
    for row in range(len(X)):
        differences = np.abs(X - X[row]) / spans
        differences[:, list(categorical)] = differences[:, list(categorical)] > 0
        order = np.argsort(differences.sum(axis=1), kind="stable")
        for label in set(y):
            nearest = [other for other in order if y[other] == label and other != row][:k]
            prior = -1 if label == y[row] else np.sum(y == label) / np.sum(y != y[row])
            if nearest:
                votes[row] += prior * differences[nearest].mean(axis=0)
    return votes
