#include "outskirts/detectors/wide_pca.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/linear_algebra.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/validation/folds.hpp"

namespace outskirts::detectors {
namespace {

constexpr double kLeastVariance = 1e-7;  // beside the first; an axis is then good to 1e-9

// A smaller model may lack the rows for the table's rank. That is a cliff, and no trend.
constexpr double kMostTrend = 2;

bool keeps_digits(const Values& variances, std::size_t count) {
  return count == 0 ||
         (count < variances.size() && variances[count - 1] > kLeastVariance * variances[0]);
}

Values variances_of(RowsView centred) {
  Values variances(centred.columns);
  for (std::size_t row = 0; row < centred.rows; ++row) {
    for (std::size_t c = 0; c < centred.columns; ++c) variances[c] += square(centred[row][c]);
  }
  for (double& variance : variances) variance /= centred.rows;
  return variances;
}

void multiply_columns(Matrix& rows, const Values& factors) {
  for (std::size_t row = 0; row < rows.rows; ++row) {
    for (std::size_t c = 0; c < rows.columns; ++c) rows[row][c] *= factors[c];
  }
}

// A few outliers cannot move it far.
double capped_mean(Values errors) {
  const double cap = quantile(errors, 0.9);
  for (double& error : errors) error = std::min(error, cap);
  return mean(errors);
}

// `variances` are the whole table's, which its `scales` brought about.
Values errors_of(Matrix held, Matrix training, ValueSpan scales, const Values& variances,
                 std::size_t components, Context& context) {
  const Values mean = column_means(training, {}, context);
  held = centred_rows(held, mean);
  training = centred_rows(training, mean);
  if (!scales.empty()) {
    Values factors = variances_of(training);
    // A constant column keeps its own units.
    for (std::size_t c = 0; c < factors.size(); ++c)
      factors[c] =
          std::min(factors[c] > 0 ? std::sqrt(variances[c] / factors[c]) : scales[c], 1e50);
    multiply_columns(held, factors);
    multiply_columns(training, factors);
  }
  const Spectrum spectrum =
      symmetric_eigen(pairwise::own_products(training, context),
                      pairwise::Panels(held).dot_products(training, context), context);
  const std::size_t count = std::min(components, training.rows - 1);
  bool is_precise = keeps_digits(spectrum.values, count);
  Values errors(held.rows);
  for (std::size_t row = 0; row < held.rows && is_precise; ++row) {
    const double whole = errors[row] = dot(held[row], held[row], held.columns);
    for (std::size_t i = 0; i < count; ++i)
      errors[row] -= square(spectrum.vectors[i][row] / std::sqrt(spectrum.values[i]));
    is_precise = errors[row] >= kLeastVariance * whole;
  }
  if (!is_precise) errors = Pca(training, {count}, context).score(held, context);
  for (double& error : errors)
    error = error < square(kMaxMagnitude) ? error : square(kMaxMagnitude);
  return errors;
}

}  // namespace

Matrix centred_rows(RowsView rows, ValueSpan mean) {
  Matrix centred(rows);
  for (std::size_t row = 0; row < rows.rows; ++row) {
    for (std::size_t c = 0; c < rows.columns; ++c) centred[row][c] -= mean[c];
  }
  return centred;
}

std::optional<Spectrum> wide_spectrum(RowsView rows, ValueSpan mean, const PcaOptions& options,
                                      Context& context) {
  const Matrix centred = centred_rows(rows, mean);
  Spectrum spectrum = symmetric_eigen(pairwise::own_products(centred, context), context);
  const std::size_t count = options.components_for(spectrum.values);
  if (!keeps_digits(spectrum.values, count)) return std::nullopt;
  for (std::size_t i = 0; i < count; ++i) {
    const double length = std::sqrt(spectrum.values[i]);
    for (double& weight : std::span(spectrum.vectors[i], rows.rows)) weight /= length;
  }
  spectrum.vectors = pairwise::Panels(GridView(centred).transposed())
                         .dot_products(RowsView(spectrum.vectors).slice(0, count), context);
  for (std::size_t i = 0; i < count; ++i)
    make_largest_positive({spectrum.vectors[i], rows.columns});
  for (double& value : spectrum.values) value /= rows.rows;
  return spectrum;
}

Values wide_held_out_errors(const TameRows& rows, ValueSpan scales, const PcaOptions& options,
                            std::size_t components, Context& context) {
  const std::size_t count = rows.clipped().rows,
                    fold_count = std::min(count, validation::kUsualFolds);
  const validation::Folds folds = validation::random_folds(count, fold_count, options.seed);
  const Matrix tame = rows.among(all_indices(count));
  const Values variances = variances_of(centred_rows(tame, column_means(tame, {}, context)));

  // After the folds comes the smaller model, which lacks the first and a fifth of the other rows.
  const auto is_held = [&](std::size_t model, Index row) {
    if (model < fold_count) return folds[row] == model;
    return folds[row] == 0 || row % validation::kUsualFolds == validation::kUsualFolds - 1;
  };
  Values errors(count), earlier, later;
  Progress progress(context, "cross-fitting", fold_count + 1);
  parallel_for(fold_count + 1, 1, context, [&](std::size_t model, std::size_t) {
    const Indices held = indices_where(count, [&](Index row) { return is_held(model, row); });
    const Indices training = indices_where(count, [&](Index row) { return !is_held(model, row); });
    // Of those that a share of the variance chose, few are the table's own, and stay. Many are
    // noise, and grow with the rows.
    const double growth = options.components ? 0 : 1.0 * components / count;
    const double share = std::pow(1.0 * training.size() / count, growth);
    const Values found = errors_of(gather(rows.clipped(), held), rows.among(training), scales,
                                   variances, std::lround(share * components), context);
    if (model == fold_count) earlier = found;
    for (std::size_t i = 0; i < held.size() && model < fold_count; ++i) errors[held[i]] = found[i];
    progress.advance();
  });

  for (Index row = 0; row < count; ++row) {
    if (is_held(fold_count, row)) later.push_back(errors[row]);
  }
  const double level = capped_mean(earlier), trend = level > 0 ? capped_mean(later) / level : 1;
  for (double& error : errors) error *= std::clamp(trend, 1 / kMostTrend, kMostTrend);
  return errors;
}

}  // namespace outskirts::detectors
