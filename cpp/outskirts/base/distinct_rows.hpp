// Merging equal rows, by hashing: O(rows * columns). NaN equals NaN here.
#pragma once

#include "outskirts/base/context.hpp"
#include "outskirts/base/matrix.hpp"

namespace outskirts {

// Saved models hold these hashes, so they must not change.
std::uint64_t hash_of(const double* row, std::size_t columns);

struct DistinctRows {
  Indices first_rows;   // of each distinct location, ascending
  Indices location_of;  // each row's position in first_rows
};

DistinctRows distinct_rows(RowsView rows, Context& context);

// For each row, the mean of the `values` of the rows that equal it and are on its side.
Values means_of_equal_rows(const DistinctRows& distinct, const std::vector<bool>& sides,
                           ValueSpan values);

}  // namespace outskirts
