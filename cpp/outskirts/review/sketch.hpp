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
  // Cells may be NaN, and categories are codes. `surprises` are those of a detector's scores.
  Sketch(RowsView rows, const Indices& categorical, ValueSpan surprises,
         const SketchOptions& options, std::uint64_t seed, Context& context);
  Sketch(const Sketch&) = delete;

  std::size_t rows() const { return surprises_.rows; }
  const std::vector<const std::uint8_t*>& columns() const { return columns_; }
  std::size_t width() const { return levels_.rows; }
  // The rows' normal scores, `width` for each, as far as the bytes keep them.
  Matrix ranks(IndexSpan picks) const;

  // Each is a surprise: minus the logarithm of the share of rows that are as unusual.
  enum Measure { kScore, kRemoteness, kIsolation, kMeasures };
  double surprise(Index row, Measure measure) const { return surprises_[row][measure]; }

 private:
  std::optional<forest::BinnedRows> cells_, unusualness_;
  std::vector<const std::uint8_t*> columns_;
  Matrix levels_;  // for each column of ranks, the mean in each bin
  Matrix surprises_;
};

}  // namespace outskirts::review
