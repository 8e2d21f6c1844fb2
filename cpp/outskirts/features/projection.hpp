// Two coordinates for each row of a mixed table, for a map of the rows: the leading principal
// components, with relevant columns stretched a little. O(rows), on a bounded number of columns.
#pragma once

#include "outskirts/base/context.hpp"
#include "outskirts/base/matrix.hpp"

namespace outskirts::features {

// Cells may be missing. The `alarms` together count as much as the other rows, so the view shows
// where they differ.
Matrix project(RowsView rows, IndexSpan categorical, ValueSpan relevances, IndexSpan alarms,
               Context& context);

}  // namespace outskirts::features
