// x ↦ M (x − origin) on the tiles, so that a row's image does not depend on its batch.
#pragma once

#include "outskirts/base/grid.hpp"
#include "outskirts/pairwise/panels.hpp"

namespace outskirts::pairwise {

class AffineMap {
 public:
  AffineMap() = default;
  AffineMap(Values origin, Matrix matrix);

  std::size_t inputs() const { return matrix_.columns; }
  std::size_t outputs() const { return matrix_.rows; }
  const Values& origin() const { return origin_; }
  const Matrix& matrix() const { return matrix_; }
  // Cells are kept within kMaxMagnitude.
  Matrix apply(RowsView rows, Context& context) const;
  // The same, into a ColumnMatrix from a multiple of its kRowStep.
  void apply(GridView rows, GridSpan images) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("origin", origin_)("matrix", matrix_);
  }
  void restore();

 private:
  Values origin_;
  Matrix matrix_;
  Panels panels_;
};

}  // namespace outskirts::pairwise
