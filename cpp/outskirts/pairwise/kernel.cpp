#include "outskirts/pairwise/kernel.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/simd/rescaling.hpp"

namespace outskirts::pairwise {
namespace {

double stretch_of(const Kernel& kernel) {
  if (kernel.kind == KernelKind::kLinear) return 1;
  if (kernel.kind == KernelKind::kPolynomial) return std::sqrt(kernel.gamma);
  return std::sqrt(2 * std::numbers::log2e) * std::sqrt(kernel.gamma);
}

}  // namespace

void Kernel::validate() const {
  require(kind >= KernelKind::kRbf && kind <= KernelKind::kPolynomial, "The kernel is unknown.");
  require(gamma > 0 && std::isfinite(gamma), "gamma must be a positive number.");
  require(degree >= 1 && degree <= 32, "degree must be from 1 to 32.");
  require(coef0 >= 0 && std::isfinite(coef0),
          "coef0 must be 0 or more; otherwise the polynomial is not a kernel.");
}

double Kernel::feature_distance(double distance) const {
  if (kind == KernelKind::kLinear) return distance;
  const double scaled = std::sqrt(gamma) * distance;
  return scaled < 1e-8 ? std::numbers::sqrt2 * scaled : std::sqrt(-2 * std::expm1(-square(scaled)));
}

double default_gamma(RowsView rows, ValueSpan weights) {
  require_rows(rows, 1);
  require(weights.empty() || weights.size() == rows.rows, "Give one weight per row.");
  // West's weighted update.
  Values centre(rows.columns);
  double total = 0, squares = 0;
  Pacer pacer;
  for (std::size_t row = 0; row < rows.rows; ++row, pacer.passed(rows.columns)) {
    const double weight = weights.empty() ? 1 : weights[row];
    if (!(weight > 0)) continue;
    const double share = weight / (total + weight);
    if (total > 0)
      squares += total * share * squared_distance(rows[row], centre.data(), rows.columns);
    for (std::size_t c = 0; c < rows.columns; ++c) centre[c] += share * (rows[row][c] - centre[c]);
    total += weight;
  }
  const double gamma = total / squares;
  return gamma > 0 && std::isfinite(gamma) ? gamma : 1.0 / rows.columns;
}

void require_no_overflow(const Embedded& rows) {
  for (double value : rows.diagonal) {
    require(value <= 1e80,
            "Kernel values pass 1e80. Use scale=True, or a smaller gamma or degree.");
  }
}

KernelSpace::KernelSpace(const Kernel& kernel, RowsView typical_rows)
    : kernel_(kernel),
      origin_(kernel.kind == KernelKind::kPolynomial ? Values(typical_rows.columns)
                                                     : rough_medians(typical_rows)) {
  restore();
}

KernelSpace KernelSpace::exact(const Kernel& kernel, RowsView typical_rows) {
  return {kernel, kernel.kind == KernelKind::kRbf ? typical_rows : typical_rows.slice(0, 0)};
}

void KernelSpace::restore() const {
  kernel_.validate();
  require(!origin_.empty(), "A kernel needs at least one column.");
}

Embedded KernelSpace::embed(GridView rows) const {
  constexpr std::size_t kCachedRows = 64;
  require_columns(shape_of(rows), columns());
  Embedded embedded{Matrix(rows.rows, rows.columns), Values(rows.rows), Values(rows.rows, 1.0)};
  const double stretch = stretch_of(kernel_);
  Values norms(rows.rows);
  Pacer pacer;
  for (std::size_t first = 0; first < rows.rows; first += kCachedRows) {
    const GridView part = rows.slice(first, std::min(first + kCachedRows, rows.rows));
    const GridSpan coordinates = grid_of(embedded.coordinates).slice(first, first + part.rows);
    for (std::size_t c = 0; c < rows.columns; ++c) {
      double moved[kCachedRows];
      simd::rescale_column(part, c, origin_[c], stretch, kMaxMagnitude, moved);
      for (std::size_t i = 0; i < part.rows; ++i) norms[first + i] += square(moved[i]);
      for (std::size_t i = 0; i < part.rows; ++i) coordinates(i, c) = moved[i];
    }
    pacer.passed(kCachedRows * rows.columns);
  }
  for (std::size_t row = 0; row < rows.rows; ++row) {
    const double norm = norms[row];
    if (kernel_.kind == KernelKind::kRbf) {
      embedded.terms[row] = -norm / 2;
    } else if (kernel_.kind == KernelKind::kLinear) {
      embedded.diagonal[row] = norm;
    } else {
      embedded.terms[row] = kernel_.coef0;
      embedded.diagonal[row] = std::pow(norm + kernel_.coef0, kernel_.degree);
    }
  }
  return embedded;
}

}  // namespace outskirts::pairwise
