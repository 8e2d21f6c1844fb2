// A whole table at one byte for a cell, so that a million rows can be judged after each verdict.
//
// Its columns are the rows' ranks, their whitened cells, and two measures of how unusual they are.
// Making it takes time linear in the rows.
#pragma once

#include <optional>

#include "outskirts/forest/bins.hpp"
#include "outskirts/review/options.hpp"

namespace outskirts::review {

class Sketch {
 public:
  // Cells may be NaN, and categories are codes. `surprises` are those of a detector's scores.
  Sketch(RowsView rows, const Indices& categorical, ValueSpan surprises,
         const SketchOptions& options, std::uint64_t seed, Context& context);
  Sketch(const Sketch&) = delete;

  std::size_t rows() const { return score_.size(); }
  const std::vector<const std::uint8_t*>& columns() const { return columns_; }
  std::size_t width() const { return levels_.rows; }
  // The rows' normal scores, `width` for each, as far as the bytes keep them.
  Matrix ranks(IndexSpan picks) const;

  // Both are surprises.
  double score(Index row) const { return score_[row]; }
  double remoteness(Index row) const { return remoteness_[row]; }

 private:
  std::optional<forest::BinnedRows> cells_, unusualness_;
  std::vector<const std::uint8_t*> columns_;
  Matrix levels_;  // for each column of ranks, the mean in each bin
  Values score_, remoteness_;
};

}  // namespace outskirts::review
