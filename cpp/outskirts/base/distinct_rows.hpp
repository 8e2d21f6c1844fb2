// Merging equal rows, by hashing: O(rows * columns). NaN equals NaN here.
#pragma once

#include "outskirts/base/context.hpp"
#include "outskirts/base/matrix.hpp"

namespace outskirts {

struct DistinctRows {
  Indices first_rows;   // of each distinct location, ascending
  Indices location_of;  // each row's position in first_rows
};

DistinctRows distinct_rows(RowsView rows, Context& context);

}  // namespace outskirts
