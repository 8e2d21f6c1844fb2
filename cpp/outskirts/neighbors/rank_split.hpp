// Cutting a set of rows in two parts of given sizes, across its widest column. O(rows).
#pragma once

#include "outskirts/base/context.hpp"
#include "outskirts/base/matrix.hpp"

namespace outskirts::neighbors {

// Moves to the front the `left` members that are lowest in the column whose variance is largest
// once it is multiplied by its `stretch`. Ties go by position, so every platform cuts alike.
// `left` must be below their number.
void split_at_rank(RowsView rows, ValueSpan stretch, std::span<Index> members, std::size_t left);

// Cuts `members` into `parts` runs of nearly equal size, each compact in space. `parts` must be
// from 1 to their number.
std::vector<IndexSpan> equal_parts(RowsView rows, ValueSpan stretch, std::span<Index> members,
                                   std::size_t parts, Context& context);

}  // namespace outskirts::neighbors
