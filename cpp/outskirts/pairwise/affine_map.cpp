#include "outskirts/pairwise/affine_map.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"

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

}  // namespace outskirts::pairwise
