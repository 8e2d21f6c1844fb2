// The numeric columns that relations and categories are searched for.
#pragma once

#include "outskirts/base/matrix.hpp"

namespace outskirts::ensemble {

struct Numbers {
  // `cells` are those of the table's `columns`, with NaN for a blank or a gross cell. Columns of
  // fewer than three values are left out.
  Numbers(const Matrix& cells, IndexSpan columns);

  Indices columns;
  Values centres, spreads;
  Matrix standard;  // the cells, less the centres and over the spreads
};

}  // namespace outskirts::ensemble
