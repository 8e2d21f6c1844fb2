// Cells reduced to one byte each, so that a split can be found from a histogram.
#pragma once

#include "outskirts/forest/trees.hpp"

namespace outskirts::forest {

inline constexpr std::size_t kBins = 128;

class BinnedRows {
 public:
  // The cuts come from `sample`. They crowd towards the tails, where outliers are.
  BinnedRows(RowsView sample, std::size_t expected_rows, Context& context);

  void append(GridView rows, Context& context);

  std::size_t rows() const { return bins_[0].size(); }
  std::size_t columns() const { return cuts_.size(); }
  const std::uint8_t* bins(std::size_t column) const { return bins_[column].data(); }
  // A cell is in bin b or below if its narrowed value is at most cuts(column)[b].
  const std::vector<float>& cuts(std::size_t column) const { return cuts_[column]; }
  const Narrowing& narrowing() const { return narrowing_; }

 private:
  Narrowing narrowing_;
  std::vector<std::vector<float>> cuts_;
  std::vector<std::vector<std::uint8_t>> bins_;
};

}  // namespace outskirts::forest
