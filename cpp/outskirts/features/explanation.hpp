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
// its typical value, from `usual`. A tenth is the rise when it is planted in the typical row, which
// still tells columns apart where the score has saturated.
//
// Only the `top` strongest cells are sought, and the others may be left at 0. The cells are tried
// in a fixed number of groups, which are halved while they may hold a stronger cell. So a row takes
// O(log columns) scorings, or O(columns * log columns) work.
//
// `carried` is empty, or names for each column one that is planted with it, such as its error bar,
// or else the column itself. A column that another carries has no effect of its own.
Matrix column_effects(const ScoreFunction& score, RowsView rows, RowsView usual, IndexSpan carried,
                      std::size_t top, Context& context);

}  // namespace outskirts::features
