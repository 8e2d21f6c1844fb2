#include "outskirts/pairwise/affine_map.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"

namespace outskirts::pairwise {

using simd::kMaxTileQueries;

AffineMap::AffineMap(Values origin, Matrix matrix)
    : origin_(std::move(origin)), matrix_(std::move(matrix)) {
  restore();
}

void AffineMap::restore() {
  require(origin_.size() == inputs() && (inputs() == 0) == (outputs() == 0),
          "A linear map's sizes disagree.");
  panels_ = Panels(inputs());
  panels_.reserve(outputs());
  for (std::size_t row = 0; row < outputs(); ++row) panels_.append(matrix_[row], 0);
}

Matrix AffineMap::apply(RowsView rows, Context& context) const {
  require_columns(rows, inputs());
  Matrix images(rows.rows, outputs());
  parallel_for(rows.rows, panels_.query_block(), context, [&](std::size_t begin, std::size_t end) {
    const std::size_t most = std::min(kMaxTileQueries, end - begin);
    Matrix centred(most, inputs()), padded(most, panels_.padded_rows());
    const double no_terms[kMaxTileQueries] = {};
    double *from[kMaxTileQueries], *to[kMaxTileQueries];
    for (; begin < end; begin += most) {
      const std::size_t count = std::min(most, end - begin);
      for (std::size_t i = 0; i < count; ++i) {
        from[i] = centred[i];
        to[i] = padded[i];
        for (std::size_t c = 0; c < inputs(); ++c) from[i][c] = rows[begin + i][c] - origin_[c];
      }
      simd::kernels().store[simd::kPower](panels_.tile(from, no_terms, count), to);
      for (std::size_t i = 0; i < count; ++i) {
        std::transform(to[i], to[i] + outputs(), images[begin + i], [](double cell) {
          return std::abs(cell) <= kMaxMagnitude ? cell : cell < 0 ? -kMaxMagnitude : kMaxMagnitude;
        });
      }
    }
  });
  return images;
}

}  // namespace outskirts::pairwise
