#include "outskirts/base/spectrum.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "outskirts/base/aligned.hpp"
#include "outskirts/base/errors.hpp"
#include "outskirts/base/linear_algebra.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/simd/kernels.hpp"

namespace outskirts {
namespace {

constexpr std::size_t kLineCells = 8;
// Below this side a whole factorisation takes about a millisecond, and need not read the clock.
constexpr std::size_t kPollingSide = 128;

// Each row starts on a cache line, and is padded with zeros.
class LinedMatrix {
 public:
  LinedMatrix(RowsView given, double factor)
      : rows_(given.rows),
        stride_(round_up(given.columns, kLineCells)),
        cells_(rows_ * stride_, 0.0) {
    Pacer pacer;
    for (std::size_t r = 0; r < rows_; ++r, pacer.passed(stride_)) {
      for (std::size_t c = 0; c < given.columns; ++c) (*this)[r][c] = given[r][c] * factor;
    }
  }

  double* operator[](std::size_t row) { return cells_.data() + row * stride_; }
  std::size_t stride() const { return stride_; }
  simd::RowBlock from(std::size_t row, std::size_t column = 0) {
    return {(*this)[row] + column, stride_, rows_ - row, stride_ - column};
  }

 private:
  std::size_t rows_, stride_;
  AlignedVector<double> cells_;
};

class Diagonaliser {
 public:
  // The `matrix`'s cells are at most 1 in size.
  Diagonaliser(LinedMatrix matrix, RowsView rows, Context& context)
      : diagonal(rows.rows),
        carried(rows, 1),
        side_(rows.rows),
        beside_(side_),
        cosines_(side_),
        sines_(side_),
        context_(context) {
    reduce(matrix);
    double negligible = 0;
    for (std::size_t i = 0; i < side_; ++i)
      negligible = std::max({negligible, std::abs(diagonal[i]), std::abs(beside_[i])});
    negligible *= std::numeric_limits<double>::epsilon();
    for (std::size_t last = side_ - 1, steps = 0; last > 0;) {
      std::size_t first = last;
      while (first > 0 && std::abs(beside_[first - 1]) > negligible) --first;
      if (first == last) {
        --last;
        continue;
      }
      require(++steps <= 100 * side_, "The eigenvalues did not converge. Rescale the columns.");
      qr_step(first, last);
      poll();
    }
  }

  Values diagonal;
  LinedMatrix carried;

 private:
  void poll() {
    if (side_ > kPollingSide) context_.poll();
  }

  void reduce(LinedMatrix& matrix) {
    const simd::Kernels& kernels = simd::kernels();
    AlignedVector<double> mirror(matrix.stride(), 0.0), image(matrix.stride(), 0.0),
        along(carried.stride());
    for (std::size_t next = 1; next < side_; ++next, poll()) {
      const double* row = matrix[next - 1];
      const double head = beside_[next - 1] = row[next];
      const double tail = dot(row + next + 1, row + next + 1, side_ - next - 1);
      if (tail < 1e-200) continue;
      // The reflection is I − mirror mirrorᵀ.
      const double length = std::copysign(std::sqrt(head * head + tail), head);
      const double factor = 1 / std::sqrt(length * (length + head));
      beside_[next - 1] = -length;
      std::fill_n(mirror.begin(), next, 0.0);
      for (std::size_t c = next; c < side_; ++c) mirror[c] = row[c] * factor;
      mirror[next] = (head + length) * factor;

      // Starting on a cache line takes in a few columns that are never read again.
      const std::size_t line = next - next % kLineCells;
      kernels.combine_rows(matrix.from(next, line), &mirror[next], &image[line]);
      const double overlap = dot(&image[next], &mirror[next], side_ - next) / 2;
      std::fill_n(image.begin(), next, 0.0);
      for (std::size_t c = next; c < side_; ++c) image[c] -= overlap * mirror[c];
      kernels.subtract_outer(matrix.from(next, line), &mirror[next], &image[line], &image[next],
                             &mirror[line]);
      kernels.combine_rows(carried.from(next), &mirror[next], along.data());
      kernels.subtract_outer(carried.from(next), &mirror[next], along.data(), nullptr, nullptr);
    }
    for (std::size_t i = 0; i < side_; ++i) diagonal[i] = matrix[i][i];
  }

  // Chases the bulge of one Wilkinson shift down the unreduced block [first, last].
  void qr_step(std::size_t first, std::size_t last) {
    const double half_gap = (diagonal[last - 1] - diagonal[last]) / 2, link = beside_[last - 1];
    const double root = std::copysign(std::hypot(half_gap, link), half_gap);
    double x = diagonal[first] - diagonal[last] + link * link / (half_gap + root);
    double bulge = beside_[first];
    for (std::size_t k = first; k < last; ++k) {
      const double squares = x * x + bulge * bulge;
      const double length = squares > 1e-280 ? std::sqrt(squares) : std::hypot(x, bulge);
      const double c = cosines_[k] = length > 0 ? x / length : 1;
      const double s = sines_[k] = length > 0 ? -bulge / length : 0;
      const double a = diagonal[k], b = beside_[k], d = diagonal[k + 1];
      if (k > first) beside_[k - 1] = length;
      diagonal[k] = c * c * a - 2 * c * s * b + s * s * d;
      diagonal[k + 1] = s * s * a + 2 * c * s * b + c * c * d;
      x = beside_[k] = c * s * (a - d) + (c * c - s * s) * b;
      if (k + 1 < last) {
        bulge = -s * beside_[k + 1];
        beside_[k + 1] *= c;
      }
    }
    simd::RowBlock turned = carried.from(first);
    turned.rows = last - first + 1;
    simd::kernels().rotate_rows(turned, &cosines_[first], &sines_[first]);
  }

  std::size_t side_;
  Values beside_, cosines_, sines_;
  Context& context_;
};

}  // namespace

Spectrum symmetric_eigen(const Matrix& symmetric, const Matrix& carried, Context& context) {
  require_square(symmetric);
  const std::size_t side = symmetric.rows;
  Spectrum spectrum{Values(side), Matrix(side, carried.columns)};
  if (side == 0) return spectrum;
  double scale = std::numeric_limits<double>::min();
  for (double cell : symmetric.cells) scale = std::max(scale, std::abs(cell));
  scale = std::ldexp(1.0, std::min(std::ilogb(scale) + 1, 1022));  // which rounds nothing
  Diagonaliser solved(LinedMatrix(symmetric, 1 / scale), carried, context);

  for (double& value : solved.diagonal) value = -value;
  const Indices order = ascending_order(solved.diagonal);
  for (std::size_t i = 0; i < side; ++i) {
    spectrum.values[i] = -solved.diagonal[order[i]] * scale;
    std::copy_n(solved.carried[order[i]], carried.columns, spectrum.vectors[i]);
  }
  return spectrum;
}

Spectrum symmetric_eigen(const Matrix& symmetric, Context& context) {
  Matrix identity(symmetric.rows, symmetric.rows);
  for (std::size_t i = 0; i < identity.rows; ++i) identity[i][i] = 1;
  Spectrum spectrum = symmetric_eigen(symmetric, identity, context);
  for (std::size_t i = 0; i < identity.rows; ++i)
    make_largest_positive({spectrum.vectors[i], identity.rows});
  return spectrum;
}

void make_largest_positive(std::span<double> vector) {
  if (std::ranges::max(vector) >= -std::ranges::min(vector)) return;
  for (double& entry : vector) entry = -entry;
}

}  // namespace outskirts
