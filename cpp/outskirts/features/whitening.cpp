#include "outskirts/features/whitening.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/linear_algebra.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::features {
namespace {

constexpr std::size_t kGroupColumns = 128;

Matrix column_range(RowsView rows, std::size_t first, std::size_t count) {
  Matrix part(rows.rows, count);
  for (std::size_t i = 0; i < rows.rows; ++i) std::copy_n(rows[i] + first, count, part[i]);
  return part;
}

Matrix inverse_root(const Matrix& covariance, double ridge_share, Context& context) {
  const Spectrum spectrum = symmetric_eigen(covariance, context);
  const double variance = mean(spectrum.values);
  const double ridge = ridge_share * (variance > 1e-200 ? variance : 1);
  Matrix root(covariance.rows, covariance.rows);
  for (std::size_t k = 0; k < root.rows; ++k) {
    const double* axis = spectrum.vectors[k];
    const double factor = 1 / std::sqrt(std::max(spectrum.values[k], 0.0) + ridge);
    for (std::size_t i = 0; i < root.rows; ++i) {
      for (std::size_t j = 0; j < root.rows; ++j) root[i][j] += factor * axis[i] * axis[j];
    }
  }
  return root;
}

}  // namespace

Whitening::Whitening(RowsView rows, ValueSpan noise, const WhiteningOptions& options,
                     Values& influences, Context& context) {
  influences.assign(rows.rows, 1.0);
  estimate(rows, influences, noise, options.ridge, context);
  const Matrix rough = apply(rows, context);
  Values lengths(rows.rows);
  for (std::size_t i = 0; i < rows.rows; ++i) lengths[i] = whitened_length({rough[i], columns()});
  const double limit = quantile(lengths, options.kept_share) * (1 + 1e-6);
  for (std::size_t i = 0; i < rows.rows; ++i) influences[i] = lengths[i] <= limit;
  estimate(rows, influences, noise, options.ridge, context);
  const double kept = sum(influences);
  for (double& influence : influences) influence /= kept;
}

void Whitening::estimate(RowsView rows, ValueSpan weights, ValueSpan noise, double ridge,
                         Context& context) {
  maps_.clear();
  const std::size_t groups = (rows.columns + kGroupColumns - 1) / kGroupColumns;
  for (std::size_t group = 0; group < groups; ++group) {
    const std::size_t first = rows.columns * group / groups,
                      end = rows.columns * (group + 1) / groups;
    Moments moments = moments_of(column_range(rows, first, end - first), weights, context);
    for (std::size_t c = first; c < end; ++c) moments.covariance[c - first][c - first] += noise[c];
    maps_.emplace_back(moments.mean, inverse_root(moments.covariance,
                                                  ridge + rows.columns / moments.weight, context));
  }
  restore();
}

void Whitening::restore() {
  columns_ = 0;
  for (const pairwise::AffineMap& map : maps_) {
    require(map.inputs() == map.outputs(), "A whitening map is not square.");
    columns_ += map.inputs();
  }
}

Matrix Whitening::apply(RowsView rows, Context& context) const {
  require_columns(rows, columns());
  if (maps_.size() == 1) return maps_[0].apply(rows, context);
  Matrix whitened(rows.rows, columns());
  std::size_t first = 0;
  for (const pairwise::AffineMap& map : maps_) {
    const Matrix part = map.apply(column_range(rows, first, map.inputs()), context);
    for (std::size_t i = 0; i < rows.rows; ++i)
      std::copy_n(part[i], part.columns, whitened[i] + first);
    first += part.columns;
  }
  return whitened;
}

double whitened_length(ValueSpan row, double influence) {
  const double squared = dot(row.data(), row.data(), row.size());
  return std::sqrt(squared / std::max(1 - influence * squared, 0.1));
}

}  // namespace outskirts::features
