// A quick Euclidean k-means, to start other methods from: greedy k-means++ seeds (Arthur and
// Vassilvitskii, 2007), then a few of Lloyd's steps. O(rows * clusters * columns) per step.
#pragma once

#include "outskirts/base/context.hpp"
#include "outskirts/base/random.hpp"

namespace outskirts::cluster {

struct KMeans {
  std::vector<Values> centres;  // fewer than asked for if the distinct rows are fewer
  Indices labels;
};

KMeans kmeans(RowsView rows, std::size_t clusters, Random& random, Context& context);

}  // namespace outskirts::cluster
