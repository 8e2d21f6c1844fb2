// Each column's standardised residual given the others; a row scores the largest.
//
// All the regressions come from one covariance: with P its inverse, column j's residual is
// (P z)_j / √P_jj. A robust covariance makes them resist outliers in the predictors too
// (Rousseeuw, Van Aelst, Van Driessen and Agulló, 2004). O(columns²) per row.
#pragma once

#include "outskirts/base/scorer.hpp"
#include "outskirts/detectors/covariance_fit.hpp"
#include "outskirts/pairwise/affine_map.hpp"

namespace outskirts::detectors {

class Regression : public Scorer {
 public:
  // Each training row is left out of its own regressions.
  static Fitted<Regression> fit(RowsView rows, const CovarianceOptions& options, Context& context);

  std::size_t columns() const override { return residuals_.inputs(); }
  const pairwise::AffineMap& residuals() const { return residuals_; }

  template <class Archive>
  void fields(Archive& archive) {
    archive("residuals", residuals_);
  }
  void restore() const;

 private:
  Values score_rows(RowsView rows, Context& context) const override;

  pairwise::AffineMap residuals_;
};

}  // namespace outskirts::detectors
