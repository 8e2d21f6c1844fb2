#include "outskirts/ensemble/discriminant.hpp"

#include <cmath>

#include "outskirts/base/linear_algebra.hpp"

namespace outskirts::ensemble {

Discriminant::Discriminant(RowsView rows, const detectors::ExampleWeights& weights,
                           const DiscriminantOptions& options, Context& context) {
  Moments normal = moments_of(rows, weights.normal, context);
  Moments flagged = moments_of(rows, weights.outlier, context);
  const double mean_variance = 1 / pairwise::default_gamma(rows) / rows.columns;
  for (std::size_t c = 0; c < rows.columns; ++c) {
    normal.covariance[c][c] += options.ridge * mean_variance;
  }
  const double own = flagged.weight / (flagged.weight + options.prior_rows + rows.columns);
  for (std::size_t i = 0; i < normal.covariance.cells.size(); ++i) {
    double& cell = flagged.covariance.cells[i];
    cell = std::lerp(normal.covariance.cells[i], cell, own);
  }
  normal_ = {normal.mean, inverse_cholesky(normal.covariance, context)};
  flagged_ = {flagged.mean, inverse_cholesky(flagged.covariance, context)};
}

Values Discriminant::score_grid(GridView rows, Context& context) const {
  const auto terms = [&](const pairwise::AffineMap& whitener) {
    ColumnMatrix whitened(rows.rows, whitener.outputs());
    whitener.apply(rows, whitened.span());
    Values sums(rows.rows, columns() + 2);
    for (std::size_t c = 0; c < whitener.outputs(); ++c) {
      const ValueSpan cells = whitened.view().column(c);
      for (std::size_t row = 0; row < rows.rows; ++row) sums[row] += square(cells[row]);
    }
    context.poll();
    return sums;
  };
  Values scores = terms(normal_);
  const Values flagged = terms(flagged_);
  for (std::size_t row = 0; row < rows.rows; ++row)
    scores[row] = std::log(scores[row] / flagged[row]);
  return scores;
}

}  // namespace outskirts::ensemble
