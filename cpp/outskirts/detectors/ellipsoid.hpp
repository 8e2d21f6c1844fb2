// A mean and a covariance that can be inverted, whatever the rows were: what the Gaussian
// detectors share.
#pragma once

#include <optional>

#include "outskirts/pairwise/row_runs.hpp"

namespace outskirts::detectors {

// The variance given to a constant column, as a share of the other columns' variance.
inline constexpr double kLeastVarianceShare = 1e-9;

// What is added to a covariance's diagonal.
struct Ridge {
  Values floors;
  // Also adds min(1, columns / rows)² of each variance, which matters only where rows are too
  // few to settle the correlations.
  bool shrinks = true;

  // A `fixed` amount replaces the automatic rule. A model that fits `parts` of the rows can
  // collapse onto a column's repeated value; it also gets the variance of rounding to that
  // column's step.
  static Ridge choose(RowsView rows, std::optional<double> fixed, bool parts, Context& context);
  Matrix added_to(Moments moments) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("floors", floors)("shrinks", shrinks);
  }
};

struct Ellipsoid {
  Values centre;
  Matrix whitener;  // lower triangular
  double log_determinant = 0;

  Ellipsoid() = default;
  Ellipsoid(Values mean, const Matrix& covariance, Context& context);
  Ellipsoid(const Moments& moments, const Ridge& ridge, Context& context)
      : Ellipsoid(moments.mean, ridge.added_to(moments), context) {}

  // Squared Mahalanobis distances.
  Values distances(const pairwise::RowRuns& rows, Context& context) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("centre", centre)("whitener", whitener)("log_determinant", log_determinant);
  }
  void restore() const;
};

// Taking one row out of an ellipsoid, by the Sherman-Morrison formula. With z its offset from the
// centre, the covariance becomes (A − pull z zᵀ) / kept, and the offset z / kept.
struct Removal {
  double kept, pull;
  double shrinkage;  // of the determinant of A − pull z zᵀ

  // The row holds `share` of the weight, and is at squared `distance`. The covariance was
  // multiplied by `inflation`.
  Removal(double share, double distance, double inflation = 1);
  double distance_after(double distance) const;
};

}  // namespace outskirts::detectors
