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
  // For the trees at `roots`, whose nodes lie in order and up to `end`. `column_places` says where
  // a block holds each column.
  Sieve(const Nodes& nodes, IndexSpan roots, std::size_t end, IndexSpan column_places);

  // Adds up the leaf values of the first `rows` of a block, which is columns by simd::kSievedRows.
  // `scratch` may be kept for the next call.
  void add(const float* block, std::size_t rows, AlignedVector<simd::RowSet>& scratch,
           double* totals) const;

 private:
  struct Column {
    Index place, first_cut, thresholds;
    Indices level_starts;
  };
  // Nodes count from their tree's root.
  struct Tree {
    std::vector<simd::Fork> forks;
    std::map<float, Indices> leaves;  // by value, apart from 0
  };

  void add_column(Index place, std::vector<float> thresholds);

  std::vector<Column> columns_;
  AlignedVector<float> keys_;
  std::vector<Tree> trees_;
  std::size_t cuts_ = 0, largest_tree_ = 0;
};

}  // namespace outskirts::forest
