"""One-pass clustering, CBOD and kernel k-means, from their definitions."""

import numpy as np


def distance(first, second, categorical):
    """Between two clusters, each given as its rows. A row is a cluster of one."""
    first, second = np.array(first), np.array(second)
    differences = first.mean(axis=0) - second.mean(axis=0)
    for column in categorical:
        differences[column] = np.mean(first[:, column, None] != second[:, column])
    return np.sqrt(np.mean(differences**2))


def one_pass(X, radius, categorical=(), max_clusters=np.inf):
    """Each row's cluster, and each cluster's rows."""
    labels, clusters = [], []
    for row in X:
        distances = [distance([row], cluster, categorical) for cluster in clusters]
        if min(distances, default=np.inf) > radius and len(clusters) < max_clusters:
            labels.append(len(clusters))
            clusters.append([])
        else:
            labels.append(int(np.argmin(distances)))
        clusters[labels[-1]].append(row)
    return labels, clusters


def outlier_factor(cluster, clusters, categorical):
    others = [other for other in clusters if other is not cluster]
    total = sum(len(other) * distance(cluster, other, categorical) for other in others)
    return total / sum(map(len, clusters))


def cbod_score(row, clusters, radius, categorical):
    nearest = min(clusters, key=lambda cluster: distance([row], cluster, categorical))
    is_inside = distance([row], nearest, categorical) <= radius
    return outlier_factor(nearest if is_inside else [row], clusters, categorical)


def centre_distances(gram, labels):
    """Each row's squared feature-space distance to each cluster's mean."""
    members = np.eye(labels.max() + 1)[labels]
    members /= members.sum(axis=0)
    return np.diag(gram)[:, None] - 2 * gram @ members + np.diag(members.T @ gram @ members)
