// The rows that the filter kept for a packet of queries, with their distances in double precision.
#pragma once

#include <array>

#include "outskirts/base/aligned.hpp"
#include "outskirts/base/matrix.hpp"
#include "outskirts/simd/kernels.hpp"

namespace outskirts::neighbors {

struct Neighbor {
  double squared_distance;
  Index location;
};

class Candidates {
 public:
  Candidates(RowsView locations, RowsView queries) : locations_(locations), queries_(queries) {}

  void clear() { pairs_.clear(); }
  void add(std::span<const simd::KeptRow> rows);
  // Measures the distances and sorts the candidates by query, for `of`.
  void confirm();
  std::span<Neighbor> of(std::size_t query) {
    return std::span(found_).subspan(starts_[query], starts_[query + 1] - starts_[query]);
  }

 private:
  struct Pair {
    Index location, query;
  };

  RowsView locations_, queries_;
  AlignedVector<Pair> pairs_;
  AlignedVector<Neighbor> found_;
  std::array<std::size_t, simd::kPacketQueries + 1> starts_{};
};

}  // namespace outskirts::neighbors
