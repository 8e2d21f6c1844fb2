#include "outskirts/features/whitening.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/linear_algebra.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/spectrum.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::features {
namespace {

constexpr std::size_t kGroupColumns = 128;
constexpr double kRounding = 1e-10;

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
  // Rounding links a column that is nearly always one value to the others, and a tree that split on
  // those traces would answer differently on another CPU.
  for (std::size_t i = 0; i < root.rows; ++i) {
    for (std::size_t j = 0; j < root.rows; ++j) {
      if (std::abs(root[i][j]) < kRounding * std::max(root[i][i], root[j][j])) root[i][j] = 0;
    }
  }
  return root;
}

}  // namespace

Whitening::Whitening(RowsView rows, ValueSpan noise, const WhiteningOptions& options,
                     Context& context) {
  Values weights(rows.rows, 1.0);
  estimate(rows, weights, noise, options.ridge, context);
  const Values lengths = lengths_of(apply(rows, context));
  const double limit = quantile(lengths, options.kept_share) * (1 + 1e-6);
  for (std::size_t i = 0; i < rows.rows; ++i) weights[i] = lengths[i] <= limit;
  estimate(rows, weights, noise, options.ridge, context);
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

void Whitening::apply(GridView rows, GridSpan whitened) const {
  require_columns(shape_of(rows), columns());
  std::size_t first = 0;
  for (const pairwise::AffineMap& map : maps_) {
    map.apply(rows.band(first, map.inputs()), whitened.band(first, map.inputs()));
    first += map.inputs();
  }
}

Matrix Whitening::apply(RowsView rows, Context& context) const {
  constexpr std::size_t kBlockRows = 4 * ColumnMatrix::kRowStep;
  ColumnMatrix whitened(rows.rows, columns());
  parallel_for(rows.rows, kBlockRows, context, [&](std::size_t begin, std::size_t end) {
    apply(rows.slice(begin, end), whitened.span().slice(begin, end));
  });
  return gather_rows(whitened.view(), all_indices(rows.rows));
}

Values lengths_of(RowsView rows) {
  Values lengths(rows.rows);
  for (std::size_t i = 0; i < rows.rows; ++i)
    lengths[i] = std::sqrt(dot(rows[i], rows[i], rows.columns));
  return lengths;
}

}  // namespace outskirts::features
