#include "outskirts/pairwise/kernel.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/simd/kernels.hpp"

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

EmbeddedIn<float> narrowed(const Embedded& rows, Context& context) {
  // A term that is cut off still outweighs any product of a near row's cells with its own.
  constexpr double kLargestCell = 1e15, kLargestTerm = 1e30;
  const auto narrow = [&](const AlignedVector<double>& values, double limit) {
    AlignedVector<float> out(values.size());
    parallel_for(values.size(), block_for(0) / 4, context, [&](std::size_t begin, std::size_t end) {
      simd::kernels().rescale_narrow({&values[begin], 1, end - begin, 0, 1, limit}, &out[begin]);
    });
    return out;
  };
  return {rows.columns, narrow(rows.cells, kLargestCell), narrow(rows.terms, kLargestTerm), {}};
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
  Embedded embedded = room_for(rows);
  embed_part(rows, 0, rows.rows, embedded);
  return embedded;
}

Embedded KernelSpace::embed(GridView rows, Context& context) const {
  Embedded embedded = room_for(rows);
  parallel_for(rows.rows, block_for(2.0 * rows.columns + 10), context,
               [&](std::size_t begin, std::size_t end) { embed_part(rows, begin, end, embedded); });
  return embedded;
}

Embedded KernelSpace::room_for(GridView rows) const {
  require_columns(shape_of(rows), columns());
  return {rows.columns, AlignedVector<double>(rows.rows * rows.columns),
          AlignedVector<double>(rows.rows), Values(rows.rows, 1.0)};
}

void KernelSpace::embed_part(GridView rows, std::size_t begin, std::size_t end,
                             Embedded& into) const {
  constexpr std::size_t kCachedRows = 64;
  const double stretch = stretch_of(kernel_);
  Pacer pacer;
  for (std::size_t first = begin; first < end; first += kCachedRows) {
    const GridView part = rows.slice(first, std::min(first + kCachedRows, end));
    double* const cells = &into.cells[first * rows.columns];
    // Rows that lie column by column are turned first.
    for (std::size_t c = 0; c < rows.columns && rows.column_step != 1; ++c) {
      for (std::size_t i = 0; i < part.rows; ++i) cells[i * rows.columns + c] = part(i, c);
    }
    double norms[kCachedRows];
    simd::kernels().centre_rows({rows.column_step == 1 ? part.data : cells,
                                 rows.column_step == 1 ? rows.row_step : rows.columns, part.rows,
                                 rows.columns, origin_.data(), stretch, kMaxMagnitude},
                                cells, norms);
    for (std::size_t i = 0; i < part.rows; ++i) {
      double &term = into.terms[first + i], &diagonal = into.diagonal[first + i];
      if (kernel_.kind == KernelKind::kRbf) {
        term = -norms[i] / 2;
      } else if (kernel_.kind == KernelKind::kLinear) {
        term = 0;
        diagonal = norms[i];
      } else {
        term = kernel_.coef0;
        diagonal = std::pow(norms[i] + kernel_.coef0, kernel_.degree);
      }
    }
    pacer.passed(kCachedRows * rows.columns);
  }
}

}  // namespace outskirts::pairwise
