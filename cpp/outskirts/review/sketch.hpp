// A whole table at one byte for a cell, so that a million rows can be judged after each verdict.
//
// Its columns are the rows' ranks, their whitened cells, and three measures of how unusual they
// are. Making it takes time linear in the rows.
#pragma once

#include <optional>

#include "outskirts/forest/bins.hpp"
#include "outskirts/review/options.hpp"

namespace outskirts::review {

class Sketch {
 public:
  // Cells may be NaN, and categories are codes. `scores` are a detector's.
  Sketch(RowsView rows, const Indices& categorical, ValueSpan scores, const SketchOptions& options,
         std::uint64_t seed, Context& context);
  Sketch(const Sketch&) = delete;

  std::size_t rows() const { return surprises_.rows; }
  const std::vector<const std::uint8_t*>& columns() const { return columns_; }
  std::size_t width() const { return levels_.rows / 2; }
  // The rows' normal scores and their whitened cells, as far as the bytes keep them.
  Matrix ranks(IndexSpan picks) const { return cells_from(0, picks); }
  Matrix whitened(IndexSpan picks) const { return cells_from(width(), picks); }

  // Each is a surprise: it goes with minus the logarithm of the share of rows that are as unusual.
  enum Measure { kScore, kRemoteness, kIsolation, kMeasures };
  double surprise(Index row, Measure measure) const { return surprises_[row][measure]; }

 private:
  Matrix cells_from(std::size_t first, IndexSpan picks) const;

  std::optional<forest::BinnedRows> cells_, unusualness_;
  std::vector<const std::uint8_t*> columns_;
  Matrix levels_;  // for each column of cells, the mean in each bin
  Matrix surprises_;
};

}  // namespace outskirts::review
