"""Outliers, clusters, classification, patterns and queries on values with error bars."""

from outskirts.uncertain.array import UncertainArray
from outskirts.uncertain.density import DensityOutliers
from outskirts.uncertain.fdbscan import FDBSCAN
from outskirts.uncertain.itemsets import frequent_itemsets
from outskirts.uncertain.queries import join, range_query
from outskirts.uncertain.tsvc import TSVC

__all__ = [
    "FDBSCAN",
    "TSVC",
    "DensityOutliers",
    "UncertainArray",
    "frequent_itemsets",
    "join",
    "range_query",
]
