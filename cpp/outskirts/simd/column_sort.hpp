// Batcher's merge exchange, with one column in each lane. For kernels.cpp only.
#pragma once

#include "outskirts/simd/kernels.hpp"
#include "outskirts/simd/vectors.hpp"

namespace outskirts::simd {
namespace {

OUTSKIRTS_INLINE void put_in_order(double* first, double* second) {
  OUTSKIRTS_UNROLL
  for (std::size_t c = 0; c < kSortedColumns; c += kDoubleLanes) {
    const Doubles a = load(first + c), b = load(second + c);
    store(first + c, min(a, b));
    store(second + c, max(b, a));
  }
}

// Sorts each lane across four or eight vectors.
template <class Vector, std::size_t kCount>
OUTSKIRTS_INLINE void sort_lanes(Vector (&vectors)[kCount]) {
  constexpr std::size_t kPairs[][2] = {{0, 1}, {2, 3}, {0, 2}, {1, 3}, {1, 2}, {4, 5}, {6, 7},
                                       {4, 6}, {5, 7}, {5, 6}, {0, 4}, {1, 5}, {2, 6}, {3, 7},
                                       {2, 4}, {3, 5}, {1, 2}, {3, 4}, {5, 6}};
  OUTSKIRTS_UNROLL
  for (std::size_t i = 0; i < (kCount == 4 ? 5 : 19); ++i) {
    const Vector a = vectors[kPairs[i][0]], b = vectors[kPairs[i][1]];
    vectors[kPairs[i][0]] = min(a, b);
    vectors[kPairs[i][1]] = max(b, a);
  }
}

void sort_columns(double* cells, std::size_t rows, double* blanks) {
  for (std::size_t c = 0; c < kSortedColumns; c += kDoubleLanes) {
    Doubles count{};
    for (double* row = cells + c; row < cells + rows * kSortedColumns; row += kSortedColumns) {
      const Doubles own = load(row);
      count += own == own ? Doubles{} : splat(1.0);
      store(row, own == own ? own : splat(kInfinity));
    }
    store(blanks + c, count);
  }
  std::size_t top = 1;
  while (2 * top < rows) top *= 2;
  for (std::size_t run = top; run > 0; run /= 2) {
    for (std::size_t span = top, start = 0, gap = run; gap > 0;
         gap = span - run, span /= 2, start = run) {
      // The rows whose bit `run` is as in `start`.
      for (std::size_t i = 0, row = start; row + gap < rows;
           ++i, row = i + (i & ~(run - 1)) + start) {
        put_in_order(cells + row * kSortedColumns, cells + (row + gap) * kSortedColumns);
      }
    }
  }
}

}  // namespace
}  // namespace outskirts::simd
