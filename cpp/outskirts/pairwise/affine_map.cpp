#include "outskirts/pairwise/affine_map.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/rescaling.hpp"

namespace outskirts::pairwise {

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
    Matrix centred(rows.slice(begin, end)), padded(end - begin, panels_.padded_rows());
    for (std::size_t i = 0; i < centred.rows; ++i) {
      for (std::size_t c = 0; c < inputs(); ++c) centred[i][c] -= origin_[c];
    }
    panels_.dot_products(centred, padded[0]);
    for (std::size_t i = 0; i < centred.rows; ++i) {
      std::transform(padded[i], padded[i] + outputs(), images[begin + i], within_max_magnitude);
    }
  });
  return images;
}

// Here the rows make the panel, and the matrix gives the queries.
void AffineMap::apply(GridView rows, GridSpan images) const {
  using simd::kMaxTileQueries, simd::kPanelRows;
  static_assert(kPanelRows == ColumnMatrix::kRowStep);
  static constexpr double kNoTerms[kMaxTileQueries] = {};
  require_columns(shape_of(rows), inputs());
  AlignedVector<double> panel(inputs() * kPanelRows);
  if (rows.rows < kPanelRows) std::ranges::fill(panel, 0.0);
  for (std::size_t row = 0; row < rows.rows; row += kPanelRows) {
    const GridView part = rows.slice(row, std::min(row + kPanelRows, rows.rows));
    for (std::size_t c = 0; c < inputs(); ++c) {
      rescale_column(part, c, origin_[c], 1, INFINITY, &panel[c * kPanelRows]);
    }
    for (std::size_t first = 0; first < outputs(); first += kMaxTileQueries) {
      const std::size_t count = std::min(kMaxTileQueries, outputs() - first);
      const double* factors[kMaxTileQueries];
      double* places[kMaxTileQueries];
      for (std::size_t i = 0; i < count; ++i) {
        factors[i] = matrix_[first + i];
        places[i] = &images(row, first + i);
      }
      simd::kernels().wide.store[simd::kPower](
          {factors, kNoTerms, count, panel.data(), kNoTerms, 1, inputs(), 1}, places);
    }
  }
  for (std::size_t c = 0; c < outputs(); ++c) {
    rescale_column(images, c, 0, 1, kMaxMagnitude, images.column(c).data());
  }
}

}  // namespace outskirts::pairwise
