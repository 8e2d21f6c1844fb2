#include "outskirts/detectors/pca.hpp"

#include <algorithm>
#include <string>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/linear_algebra.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/detectors/wide_pca.hpp"
#include "outskirts/validation/cross_fit.hpp"

namespace outskirts::detectors {

// With every direction kept that the rows vary in, their errors would be rounding noise.
std::size_t PcaOptions::components_for(ValueSpan variances) const {
  if (components) return *components;
  const double wanted = variance_share * sum(variances);
  std::size_t count = 0;
  for (double held = 0; held < wanted && count + 1 < variances.size() &&
                        variances[count + 1] > 1e-13 * variances[0];) {
    held += variances[count++];
  }
  return count;
}

Pca::Pca(RowsView rows, const PcaOptions& options, Context& context) {
  if (options.components >= rows.columns) {
    throw InvalidInput("n_components must be below the number of columns, but X has " +
                       std::to_string(rows.columns) +
                       " feature(s). With all of them, every row is rebuilt without error.");
  }
  require_square_fits(rows.columns);
  mean_ = column_means(rows, {}, context);
  std::optional<Spectrum> wide;
  if (rows.rows < rows.columns) wide = wide_spectrum(rows, mean_, options, context);
  const Spectrum spectrum =
      wide ? std::move(*wide) : symmetric_eigen(moments_of(rows, {}, context).covariance, context);
  const std::size_t count = options.components_for(spectrum.values);
  axes_ = Matrix(RowsView(spectrum.vectors).slice(0, count));
  const double total = sum(spectrum.values);
  for (std::size_t i = 0; i < count; ++i)
    variance_shares_.push_back(total > 0 ? std::max(spectrum.values[i], 0.0) / total : 0);
  restore();
}

void Pca::restore() {
  require(
      axes_.columns == columns() && axes_.rows < columns() && variance_shares_.size() == axes_.rows,
      "The components' sizes disagree.");
  require_finite(mean_, "The mean");
  require_finite(axes_);
  onto_axes_ = pairwise::Panels(axes_);
  from_axes_ = pairwise::Panels(GridView(axes_).transposed());
}

Values Pca::score_rows(RowsView rows, Context& context) const {
  Values scores(rows.rows);
  Progress progress(context, "scoring", rows.rows);
  parallel_for(rows.rows, from_axes_.query_block(), context,
               [&](std::size_t begin, std::size_t end) {
                 const Matrix centred = centred_rows(rows.slice(begin, end), mean_);
                 const Matrix rebuilt =
                     from_axes_.dot_products(onto_axes_.dot_products(centred, context), context);
                 for (std::size_t i = 0; i < centred.rows; ++i)
                   scores[begin + i] = squared_distance(centred[i], rebuilt[i], columns());
                 progress.advance(end - begin);
               });
  return scores;
}

Fitted<Pca> fit_pca(const TameRows& rows, ValueSpan scales, PcaOptions options, Context& context) {
  const RowsView all = rows.clipped();
  require_rows(all, 2);
  require(scales.empty() || scales.size() == all.columns, "Give one scale per column.");
  const auto fit = [&](const Indices& picks) { return Pca(rows.among(picks), options, context); };
  Pca model = fit(all_indices(all.rows));
  const std::size_t components = model.axes().rows;
  if (all.rows < all.columns)
    return {std::move(model), wide_held_out_errors(rows, scales, options, components, context)};
  options.components = components;
  return {std::move(model), validation::cross_fitted_scores(all, options.seed, context, fit)};
}

}  // namespace outskirts::detectors
