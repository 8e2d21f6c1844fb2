// Undoing the correlations between columns while moving each as little as possible: ZCA whitening
// (Kessy, Lewin and Strimmer, 2018) with a ridge.
//
// The covariance leaves out the farthest rows. Wide tables are whitened in groups of 128 columns,
// so a row costs O(128 * columns).
#pragma once

#include "outskirts/pairwise/affine_map.hpp"

namespace outskirts::features {

struct WhiteningOptions {
  double kept_share = 0.55;  // of the rows, the nearest, that give the covariance
  // In mean variances. It grows by columns / rows, as the covariance's sampling error does.
  double ridge = 0.02;
};

class Whitening {
 public:
  Whitening() = default;
  // Each column counts as having independent `noise` of this variance added.
  Whitening(RowsView rows, ValueSpan noise, const WhiteningOptions& options, Context& context);

  std::size_t columns() const { return columns_; }
  Matrix apply(RowsView rows, Context& context) const;
  // As `AffineMap::apply`.
  void apply(GridView rows, GridSpan whitened) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("maps", maps_);
  }
  void restore();

 private:
  void estimate(RowsView rows, ValueSpan weights, ValueSpan noise, double ridge, Context& context);

  std::vector<pairwise::AffineMap> maps_;

  std::size_t columns_ = 0;
};

// Of whitened rows, these are Mahalanobis distances.
Values lengths_of(RowsView rows);

}  // namespace outskirts::features
