// Column-by-column work: covariance and factorisations. Eigen stays behind this header.
//
// Everything here polls the Context, and gives the same result for any thread count.
#pragma once

#include "outskirts/base/context.hpp"
#include "outskirts/base/matrix.hpp"

namespace outskirts {

// A square matrix of this side takes 134 MB, and up to a minute to diagonalise.
inline constexpr std::size_t kMaxSquareSide = 4096;
void require_square_fits(std::size_t columns);
// Also that its cells are finite.
void require_square(const Matrix& matrix);

struct Moments {
  double weight = 0;  // of all rows; if it is 0, so is the rest
  Values mean;
  Matrix covariance;  // divided by `weight`

  template <class Archive>
  void fields(Archive& archive) {
    archive("weight", weight)("mean", mean)("covariance", covariance);
  }
  void restore() const;
};

// Empty weights mean 1. A constant column's mean is exact. O(rows * columns).
Values column_means(RowsView rows, ValueSpan weights, Context& context);
// O(rows * columns²).
Moments moments_of(RowsView rows, ValueSpan weights, Context& context);

// The lower-triangular W with W A Wᵀ = I, so that |W x|² = xᵀ A⁻¹ x. O(side³).
// Pivots are kept above their rounding error, so a singular A with a positive diagonal works.
// Eigen's LLT fails on about half of those, and cannot be interrupted (1.6 s at 4,096 columns).
Matrix inverse_cholesky(const Matrix& symmetric, Context& context);

}  // namespace outskirts
