// Eigenvalues and eigenvectors of a symmetric matrix, by Householder reduction and implicit QR
// steps (Golub and Van Loan, section 8.3). O(side³). Eigen's own solver cannot be interrupted, and
// has only the baseline instructions here.
#pragma once

#include "outskirts/base/context.hpp"
#include "outskirts/base/matrix.hpp"

namespace outskirts {

struct Spectrum {
  Values values;   // descending
  Matrix vectors;  // one row for each
};

// The vectors are of unit length, and each has its largest entry positive.
Spectrum symmetric_eigen(const Matrix& symmetric, Context& context);
// Each vector times the `carried` matrix, up to its sign. Few columns cost far less than all
// vectors.
Spectrum symmetric_eigen(const Matrix& symmetric, const Matrix& carried, Context& context);

void make_largest_positive(std::span<double> vector);

}  // namespace outskirts
