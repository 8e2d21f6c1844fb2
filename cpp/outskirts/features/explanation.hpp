// Which columns raise a row's score, found by asking the model itself.
#pragma once

#include <functional>

#include "outskirts/base/context.hpp"
#include "outskirts/base/matrix.hpp"

namespace outskirts::features {

// Three rows: each column's 5th percentile, median and 95th percentile among the `usual` rows,
// from a sample that leaves out missing cells. A category's three are its commonest code.
Matrix usual_values(RowsView rows, IndexSpan usual, IndexSpan categorical, Context& context);

using ScoreFunction = std::function<Values(RowsView)>;

// For each cell, how much it raises the row's score. Mostly this is the drop when the cell takes
// its `typical` value. A tenth is the rise when it is planted in the typical row, which still
// tells columns apart where the score has saturated. Scores 2 * columns + 1 rows per row.
Matrix column_effects(const ScoreFunction& score, RowsView rows, ValueSpan typical,
                      Context& context);

}  // namespace outskirts::features
