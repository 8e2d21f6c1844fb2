// The steps of reflections and rotations, as loops that compilers vectorise. For kernels.cpp only.
#pragma once

#include "outskirts/simd/kernels.hpp"

namespace outskirts::simd {
namespace {

void combine_rows(const RowBlock& shared, const double* weights, double* __restrict out) {
  const auto [cells, stride, rows, columns] = shared;
  for (std::size_t c = 0; c < columns; ++c) out[c] = 0;
  std::size_t r = 0;
  for (; r + 4 <= rows; r += 4) {
    const double* row = cells + r * stride;
    for (std::size_t c = 0; c < columns; ++c) {
      out[c] += weights[r] * row[c] + weights[r + 1] * row[c + stride] +
                (weights[r + 2] * row[c + 2 * stride] + weights[r + 3] * row[c + 3 * stride]);
    }
  }
  for (; r < rows; ++r) {
    for (std::size_t c = 0; c < columns; ++c) out[c] += weights[r] * cells[r * stride + c];
  }
}

void subtract_outer(const RowBlock& shared, const double* a, const double* __restrict x,
                    const double* b, const double* __restrict y) {
  const auto [cells, stride, rows, columns] = shared;
  for (std::size_t r = 0; r < rows; ++r) {
    double* const row = cells + r * stride;
    const double first = a[r], second = b ? b[r] : 0;
    if (b) {
      for (std::size_t c = 0; c < columns; ++c) row[c] -= first * x[c] + second * y[c];
    } else {
      for (std::size_t c = 0; c < columns; ++c) row[c] -= first * x[c];
    }
  }
}

void rotate_rows(const RowBlock& shared, const double* cosines, const double* sines) {
  const auto [cells, stride, rows, columns] = shared;
  for (std::size_t r = 0; r + 1 < rows; ++r) {
    double* __restrict upper = cells + r * stride;
    double* __restrict lower = upper + stride;
    const double cosine = cosines[r], sine = sines[r];
    for (std::size_t c = 0; c < columns; ++c) {
      const double x = upper[c], y = lower[c];
      upper[c] = cosine * x - sine * y;
      lower[c] = sine * x + cosine * y;
    }
  }
}

}  // namespace
}  // namespace outskirts::simd
