// A table's errors, on the way from its own columns to those that a model sees. O(rows * columns).
#pragma once

#include "outskirts/features/preparation.hpp"

namespace outskirts::uncertain {

inline constexpr Index kExact = static_cast<Index>(-1);

// The errors of the first columns, for each of which `pairing` names the column of its errors, or
// is kExact. A blank error counts as its column's `typical` one, and a blank value has no error.
Matrix paired_errors(RowsView rows, IndexSpan pairing, ValueSpan typical);

// Scaled as their values are. The columns that encoding adds after a source column are exact.
Matrix prepared_errors(RowsView errors, const features::Preparation& preparation);

}  // namespace outskirts::uncertain
