// The squared Mahalanobis distance from one fitted ellipsoid. O(columns²) per row.
#pragma once

#include "outskirts/base/scorer.hpp"
#include "outskirts/detectors/ellipsoid.hpp"

namespace outskirts::detectors {

class Gaussian : public Scorer {
 public:
  Gaussian() = default;
  explicit Gaussian(Ellipsoid shape) : shape_(std::move(shape)) {}

  std::size_t columns() const override { return shape_.centre.size(); }
  const Values& centre() const { return shape_.centre; }

  template <class Archive>
  void fields(Archive& archive) {
    archive("shape", shape_);
  }

 private:
  Values score_rows(RowsView rows, Context& context) const override {
    return shape_.distances(pairwise::RowRuns(rows, context), context);
  }

  Ellipsoid shape_;
};

}  // namespace outskirts::detectors
