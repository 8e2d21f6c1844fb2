#include "outskirts/pairwise/kernel.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/statistics.hpp"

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

Embedded KernelSpace::embed(RowsView rows) const {
  require_columns(rows, columns());
  Embedded embedded{Matrix(rows.rows, rows.columns), Values(rows.rows), Values(rows.rows, 1.0)};
  const double stretch = stretch_of(kernel_);
  Pacer pacer;
  for (std::size_t row = 0; row < rows.rows; ++row, pacer.passed(rows.columns)) {
    double* coordinates = embedded.coordinates[row];
    for (std::size_t c = 0; c < rows.columns; ++c) {
      const double moved = (rows[row][c] - origin_[c]) * stretch;
      coordinates[c] = within_max_magnitude(moved);
    }
    const double norm = dot(coordinates, coordinates, rows.columns);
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
