// Columns that would mislead a detector, judged from a sample of the rows. O(sampled cells).
#pragma once

#include "outskirts/base/context.hpp"
#include "outskirts/base/matrix.hpp"

namespace outskirts::tables {

struct Leaks {
  // These give the label away, as columns that are filled in after the outcome was known do.
  Indices telling;
  // Rare marks among others that are telling. Such a block is usually recorded together.
  Indices akin;
};

// Labels are +1 normal, -1 flagged and NaN unlabelled. Cells may be missing. This and the
// next judge the first `columns` alone.
Leaks find_leaks(RowsView rows, std::size_t columns, ValueSpan labels, IndexSpan categorical,
                 Context& context);

// For each column, a number such as -200 or 999 that is common and far from all its others; or NaN.
Values find_placeholders(RowsView rows, std::size_t columns, Context& context);

// The columns in which some cell is missing, or as large as a cell can be.
Indices find_lossy_columns(RowsView rows, Context& context);

}  // namespace outskirts::tables
