#include "outskirts/detectors/regression.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"

namespace outskirts::detectors {
namespace {

// The rows of P = WᵀW, each divided by the root of its diagonal entry.
Matrix residual_matrix(const Matrix& whitener, Context& context) {
  const std::size_t side = whitener.rows;
  Matrix found(side, side);
  const std::size_t block = std::max<std::size_t>(block_for(0.1 * side * side), 8);
  parallel_for(side, block, context, [&](std::size_t begin, std::size_t end) {
    for (std::size_t k = begin; k < side; ++k) {
      for (std::size_t i = begin; i < end; ++i) {
        const double factor = whitener[k][i];
        for (std::size_t j = 0; j <= k; ++j) found[i][j] += factor * whitener[k][j];
      }
    }
    for (std::size_t i = begin; i < end; ++i) {
      const double root = std::sqrt(found[i][i]);
      for (std::size_t j = 0; j < side; ++j) found[i][j] /= root;
    }
  });
  return found;
}

}  // namespace

Fitted<Regression> Regression::fit(RowsView rows, const CovarianceOptions& options,
                                   Context& context) {
  const CovarianceFit fit = fit_covariance(rows, options, context);
  Regression model;
  model.residuals_ = {fit.shape.centre, residual_matrix(fit.shape.whitener, context)};
  Values scores = model.score(rows, context);
  for (std::size_t row = 0; row < rows.rows; ++row) {
    const Removal removal = fit.without(row);
    scores[row] /= std::sqrt(removal.kept * removal.shrinkage *
                             (removal.shrinkage + removal.pull * square(scores[row])));
  }
  return {std::move(model), std::move(scores)};
}

void Regression::restore() const {
  require(columns() > 0 && residuals_.outputs() == columns(), "The regressions' sizes disagree.");
}

Values Regression::score_rows(RowsView rows, Context& context) const {
  Values scores(rows.rows);
  const std::size_t block =
      std::max<std::size_t>(block_for(columns() * (3 + 0.03 * columns())), 64);
  parallel_for(rows.rows, block, context, [&](std::size_t begin, std::size_t end) {
    const Matrix residuals = residuals_.apply(rows.slice(begin, end), context);
    for (std::size_t row = begin; row < end; ++row) {
      for (double residual : ValueSpan(residuals[row - begin], columns())) {
        scores[row] = std::max(scores[row], std::abs(residual));
      }
    }
  });
  return scores;
}

}  // namespace outskirts::detectors
