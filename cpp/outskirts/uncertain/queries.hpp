// Probabilistic threshold queries: rows in a box, and pairs within a distance.
//
// A row can lie in a convex set with probability `threshold` only if the set is within that
// tail's reach of it, so the index rules out most rows unseen.
#pragma once

#include "outskirts/uncertain/spatial_index.hpp"

namespace outskirts::uncertain {

struct Matches {
  Indices rows;  // ascending; for a join, a left and a right row for each match
  Values probabilities;
};

// The bounds belong to the box, and may be infinite.
Matches range_query(const SpatialIndex& index, ValueSpan low, ValueSpan high, double threshold,
                    Context& context);

struct JoinOptions {
  double eps, threshold;
  std::size_t max_pairs;
  bool with_itself;  // `left` holds the indexed rows; gives each pair once, the lower row first
};

Matches join(const UncertainRows& left, const SpatialIndex& right, const JoinOptions& options,
             Context& context);

}  // namespace outskirts::uncertain
