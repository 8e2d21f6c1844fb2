// Density-based clustering of uncertain rows; our formulation, after Kriegel and Pfeifle (2005).
//
// With P(p, o) = Pr[distance <= eps], a row's core probability is the Poisson-binomial chance of
// min_samples − 1 other neighbours. p is reachable from o if P(p, o) times the chance that o has
// min_samples − 2 further neighbours exceeds ½. Two core rows share a cluster if either reaches
// the other. Without errors this is DBSCAN.
//
// That leaves every vague row as noise, since no one row is probably near it. With `adopt`, such a
// row then joins a cluster of whose core rows at least one probably is. It links nothing.
//
// Memory is linear in the rows, and time in the pairs that the index cannot rule out.
#pragma once

#include "outskirts/uncertain/spatial_index.hpp"

namespace outskirts::uncertain {

struct FuzzyClusters {
  Values labels;  // from 0, in the order of each cluster's first core row; −1 for noise
  Values core_probabilities;
};

FuzzyClusters fdbscan(const SpatialIndex& index, double eps, std::size_t min_samples, bool adopt,
                      Context& context);

}  // namespace outskirts::uncertain
