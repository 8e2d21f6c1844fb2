// Which sets of columns to look in.
//
// Every single column is searched. Each further level extends the last by one column. Where that
// gives more than `most` subspaces, those are kept whose columns depend on each other most, by
// total correlation over quartile bins: among independent columns, a row stands out only as far
// as it does in each.
#pragma once

#include "outskirts/base/context.hpp"
#include "outskirts/base/matrix.hpp"

namespace outskirts::uncertain {

inline constexpr std::size_t kMaxDimensions = 5;

// Smallest first. Only the `extensible` columns are combined with others.
std::vector<Indices> choose_subspaces(RowsView sample, IndexSpan extensible,
                                      std::size_t max_dimensions, std::size_t most,
                                      Context& context);

}  // namespace outskirts::uncertain
