// Which of many features are worth giving to the members that learn from labels.
#pragma once

#include "outskirts/base/matrix.hpp"

namespace outskirts::context {

// For each column, how unevenly the `flagged` rows fall over its ranges, which are narrow in the
// tails: the G statistic, less what chance could well give. So above 0 it tells. Cells may be NaN.
Values evidence_for_flags(RowsView rows, IndexSpan flagged, Context& context);

}  // namespace outskirts::context
