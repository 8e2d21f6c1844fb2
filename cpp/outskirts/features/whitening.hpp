// Undoing the correlations between columns while moving each as little as possible: ZCA whitening
// (Kessy, Lewin and Strimmer, 2018) with a ridge.
//
// The covariance leaves out the farthest rows. Wide tables are whitened in groups of 128 columns,
// so a row costs O(128 * columns).
#pragma once

#include "outskirts/pairwise/affine_map.hpp"

namespace outskirts::features {

class Whitening {
 public:
  Whitening() = default;
  // `influences` receives each row's weight in the covariance: 0 if it was left out.
  Whitening(RowsView rows, Values& influences, Context& context);

  std::size_t columns() const { return columns_; }
  Matrix apply(RowsView rows, Context& context) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("maps", maps_);
  }
  void restore();

 private:
  void estimate(RowsView rows, ValueSpan weights, Context& context);

  std::vector<pairwise::AffineMap> maps_;

  std::size_t columns_ = 0;
};

// A whitened row's length, as if the row had not had its `influence` (Sherman and Morrison).
double whitened_length(ValueSpan row, double influence = 0);

}  // namespace outskirts::features
