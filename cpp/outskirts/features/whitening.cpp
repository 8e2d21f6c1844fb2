#include "outskirts/features/whitening.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/linear_algebra.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::features {
namespace {

constexpr std::size_t kGroupColumns = 128;
constexpr double kKeptShare = 0.85;
// In mean variances. It grows by columns / rows, as the covariance's sampling error does.
constexpr double kRidge = 0.02;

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

Whitening::Whitening(RowsView rows, Values& influences, Context& context) {
  influences.assign(rows.rows, 1.0);
  estimate(rows, influences, context);
  const Matrix rough = apply(rows, context);
  Values lengths(rows.rows);
  for (std::size_t i = 0; i < rows.rows; ++i) lengths[i] = whitened_length({rough[i], columns()});
  const double limit = quantile(lengths, kKeptShare) * (1 + 1e-6);
  for (std::size_t i = 0; i < rows.rows; ++i) influences[i] = lengths[i] <= limit;
  estimate(rows, influences, context);
  const double kept = sum(influences);
  for (double& influence : influences) influence /= kept;
}

void Whitening::estimate(RowsView rows, ValueSpan weights, Context& context) {
  centre_.clear();
  maps_.clear();
  const std::size_t groups = (rows.columns + kGroupColumns - 1) / kGroupColumns;
  for (std::size_t group = 0; group < groups; ++group) {
    const std::size_t first = centre_.size(), width = rows.columns * (group + 1) / groups - first;
    Matrix part(rows.rows, width);
    for (std::size_t i = 0; i < rows.rows; ++i) std::copy_n(rows[i] + first, width, part[i]);
    const Moments moments = moments_of(part, weights, context);
    centre_.insert(centre_.end(), moments.mean.begin(), moments.mean.end());
    maps_.push_back(
        inverse_root(moments.covariance, kRidge + rows.columns / moments.weight, context));
  }
  restore();
}

void Whitening::restore() {
  panels_.clear();
  std::size_t covered = 0;
  for (const Matrix& map : maps_) {
    require(map.rows == map.columns && map.rows > 0, "A whitening map is not square.");
    pairwise::Panels& panels = panels_.emplace_back(map.columns);
    for (std::size_t i = 0; i < map.rows; ++i) panels.append(map[i], 0);
    covered += map.rows;
  }
  require(covered == columns(), "The whitening's sizes disagree.");
}

Matrix Whitening::apply(RowsView rows, Context& context) const {
  require_columns(rows, columns());
  Matrix whitened(rows.rows, columns());
  parallel_for(
      rows.rows, block_for(10.0 * columns()), context, [&](std::size_t begin, std::size_t end) {
        std::size_t first = 0;
        for (const pairwise::Panels& map : panels_) {
          Matrix centred(end - begin, map.columns()), products(end - begin, map.padded_rows());
          for (std::size_t i = 0; i < centred.rows; ++i) {
            for (std::size_t c = 0; c < map.columns(); ++c) {
              centred[i][c] = rows[begin + i][first + c] - centre_[first + c];
            }
          }
          map.dot_products(centred, products[0]);
          for (std::size_t i = 0; i < centred.rows; ++i) {
            std::transform(products[i], products[i] + map.columns(), whitened[begin + i] + first,
                           within_max_magnitude);
          }
          first += map.columns();
        }
      });
  return whitened;
}

double whitened_length(ValueSpan row, double influence) {
  const double squared = dot(row.data(), row.data(), row.size());
  return std::sqrt(squared / std::max(1 - influence * squared, 0.1));
}

}  // namespace outskirts::features
