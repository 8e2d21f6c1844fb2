// Each column of a sample of rows, sorted. O(picks * log² picks) a column, so for thousands of
// picks.
#pragma once

#include <functional>

#include "outskirts/base/matrix.hpp"

namespace outskirts {

// `use` gets the cells that are not NaN, and is called from several threads.
void for_each_sorted_column(RowsView rows, IndexSpan picks, Context& context,
                            const std::function<void(std::size_t column, ValueSpan sorted)>& use);

}  // namespace outskirts
