// A column of a grid, moved, stretched and bounded by the widest instructions at hand.
#pragma once

#include "outskirts/base/grid.hpp"
#include "outskirts/simd/kernels.hpp"

namespace outskirts {

// Writes (cell − origin) * factor, kept within ±limit. NaN becomes −limit.
template <class Real>
void rescale_column(GridView grid, std::size_t column, double origin, double factor, double limit,
                    Real* out) {
  const simd::Rescaling rescaling{
      grid.band(column, 1).data, grid.row_step, grid.rows, origin, factor, limit};
  if constexpr (sizeof(Real) == sizeof(float)) {
    simd::kernels().rescale_narrow(rescaling, out);
  } else {
    simd::kernels().rescale(rescaling, out);
  }
}

}  // namespace outskirts
