// Scoring a block of rows by large trees, all rows at once.
//
// Each column's thresholds are sorted, so one search for each cell gives the rows that pass every
// split on it, as bits. A split then costs one AND for the whole block.
#pragma once

#include <map>

#include "outskirts/base/aligned.hpp"
#include "outskirts/base/matrix.hpp"
#include "outskirts/simd/kernels.hpp"

namespace outskirts::forest {

struct Nodes;

class Sieve {
 public:
  // `column_places` says where a block holds each column.
  Sieve(const Nodes& nodes, IndexSpan roots, IndexSpan column_places);

  // Adds up the leaf values of the first `rows` of a block, which is columns by simd::kSievedRows.
  void add(const float* block, std::size_t rows, double* totals) const;

 private:
  struct Column {
    Index place, first_cut, thresholds;
    Indices level_starts;
  };
  // All rows start in the first slot.
  struct Tree {
    std::vector<simd::Fork> forks;
    std::map<float, Indices> leaves;  // their slots by value, apart from 0
  };

  void add_column(Index place, std::vector<float> thresholds);
  void add_tree(const Nodes& nodes, Index root, IndexSpan cut_of);

  std::vector<Column> columns_;
  AlignedVector<float> keys_;
  std::vector<Tree> trees_;
  std::size_t cuts_ = 0, most_sets_ = 0, most_slots_ = 0;
};

}  // namespace outskirts::forest
