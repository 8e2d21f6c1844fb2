#include "outskirts/detectors/pca.hpp"

#include <algorithm>
#include <string>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/linear_algebra.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/validation/cross_fit.hpp"

namespace outskirts::detectors {
namespace {

// With every direction kept that the rows vary in, their errors would be rounding noise.
std::size_t components_for(ValueSpan variances, double share) {
  const double wanted = share * sum(variances);
  std::size_t count = 0;
  for (double held = 0; held < wanted && count + 1 < variances.size() &&
                        variances[count + 1] > 1e-13 * variances[0];) {
    held += variances[count++];
  }
  return count;
}

}  // namespace

Pca::Pca(RowsView rows, const PcaOptions& options, Context& context) {
  if (options.components >= rows.columns) {
    throw InvalidInput("n_components must be below the number of columns, but X has " +
                       std::to_string(rows.columns) +
                       " feature(s). With all of them, every row is rebuilt without error.");
  }
  Moments moments = moments_of(rows, {}, context);
  const Spectrum spectrum = symmetric_eigen(moments.covariance, context);
  const std::size_t count =
      options.components.value_or(components_for(spectrum.values, options.variance_share));
  mean_ = std::move(moments.mean);
  axes_ = Matrix(RowsView(spectrum.vectors).slice(0, count));
  const double total = sum(spectrum.values);
  for (std::size_t i = 0; i < count; ++i)
    variance_shares_.push_back(total > 0 ? std::max(spectrum.values[i], 0.0) / total : 0);
}

void Pca::restore() const {
  require(
      axes_.columns == columns() && axes_.rows < columns() && variance_shares_.size() == axes_.rows,
      "The components' sizes disagree.");
  require_finite(mean_, "The mean");
  require_finite(axes_);
}

Values Pca::score_rows(RowsView rows, Context& context) const {
  Values scores(rows.rows);
  Progress progress(context, "scoring", rows.rows);
  const std::size_t block = block_for(5.0 + columns() + axes_.cells.size());
  parallel_for(rows.rows, block, context, [&](std::size_t begin, std::size_t end) {
    Values rest(columns()), along(axes_.rows);
    for (std::size_t row = begin; row < end; ++row) {
      for (std::size_t c = 0; c < columns(); ++c) rest[c] = rows[row][c] - mean_[c];
      for (std::size_t i = 0; i < axes_.rows; ++i) along[i] = dot(axes_[i], rest.data(), columns());
      for (std::size_t i = 0; i < axes_.rows; ++i) {
        for (std::size_t c = 0; c < columns(); ++c) rest[c] -= along[i] * axes_[i][c];
      }
      scores[row] = dot(rest.data(), rest.data(), columns());
    }
    progress.advance(end - begin);
  });
  return scores;
}

Fitted<Pca> fit_pca(const TameRows& rows, PcaOptions options, Context& context) {
  require_rows(rows.clipped(), 2);
  const auto fit = [&](const Indices& picks) { return Pca(rows.among(picks), options, context); };
  Pca model = fit(all_indices(rows.clipped().rows));
  options.components = model.axes().rows;
  return {std::move(model),
          validation::cross_fitted_scores(rows.clipped(), options.seed, context, fit)};
}

}  // namespace outskirts::detectors
