// How a forest scores many rows at once: by routes if its trees are small, and by a sieve if they
// are large. Both give the same exact sums as walking each row down each tree.
#pragma once

#include <optional>

#include "outskirts/base/grid.hpp"
#include "outskirts/forest/sieve.hpp"

namespace outskirts::forest {

class Narrowing;

class BlockPlan {
 public:
  // Keeps neither the `nodes` nor the `roots`.
  BlockPlan(const Nodes& nodes, IndexSpan roots, std::size_t columns);

  // Adds up each row's leaf values. False, with nothing added, where walking would be faster.
  bool add(const Narrowing& narrowing, GridView rows, double* totals) const;

 private:
  struct Forest;

  void plan_routes(const Forest& forest, IndexSpan column_places);

  Indices split_columns_;  // a small part of a wide table; a block holds these alone
  std::vector<simd::Route> routes_;
  std::vector<simd::Turn> turns_;
  int leaf_bits_ = 0;
  std::optional<Sieve> sieve_;
};

}  // namespace outskirts::forest
