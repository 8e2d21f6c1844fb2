// ReliefF (Kononenko, 1994) on a sample of the rows that is spread over the data; our formulation,
// after Liu, Motoda and Yu (2004).
//
// Each class is cut into compact parts of equal size, and one random row stands for each part.
// Its nearest hits and misses are sought among all rows. O(samples * rows * columns).
#pragma once

#include <cstdint>

#include "outskirts/base/context.hpp"
#include "outskirts/base/matrix.hpp"

namespace outskirts::features {

inline constexpr std::size_t kMostClasses = 1000;

struct ReliefOptions {
  std::size_t samples = 200;
  std::size_t neighbors = 10;
  bool active = true;  // if not, the sample is simply random
  Indices categorical;
  std::uint64_t seed = 0;
};

struct Relevance {
  Values columns;  // from −1 to 1
  Indices sample;
  Values weights;  // the share of the rows that each sampled row stands for
};

// `classes` numbers each row's class from 0, with no number unused.
Relevance relief(RowsView rows, IndexSpan classes, const ReliefOptions& options, Context& context);

}  // namespace outskirts::features
