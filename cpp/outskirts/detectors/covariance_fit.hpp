// Fitting one ellipsoid: to all rows, or by the minimum covariance determinant.
//
// The robust fit is FastMCD (Rousseeuw and Van Driessen, 1999): concentration steps from many
// starts on a sample, the best continued on all rows, then one reweighting.
// O(rows * columns² + columns³) per step.
#pragma once

#include "outskirts/detectors/ellipsoid.hpp"

namespace outskirts::detectors {

struct CovarianceOptions {
  bool robust = false;
  std::optional<double> support_fraction;  // by default (rows + columns + 1) / 2, at most 3/4
  std::optional<double> fixed_ridge;
  std::uint64_t seed = 0;
};

struct CovarianceFit {
  Ellipsoid shape;
  Matrix covariance;  // as inverted, with the ridge
  Values shares;      // of each row in the fit; 0 outside the support
  Values distances;   // squared, in sample
  double inflation = 1;

  Removal without(std::size_t row) const { return {shares[row], distances[row], inflation}; }
  Values left_out_distances() const;
};

CovarianceFit fit_covariance(RowsView rows, const CovarianceOptions& options, Context& context);

}  // namespace outskirts::detectors
