// Merging equal rows, by hashing: O(rows * columns). NaN equals NaN here.
#pragma once

#include <bit>
#include <cmath>

#include "outskirts/base/context.hpp"
#include "outskirts/base/matrix.hpp"

namespace outskirts {

// Equal for equal cells: adding zero gives -0 the bits of 0.
inline constexpr auto bits_of = [](double cell) {
  return std::isnan(cell) ? ~std::uint64_t{0} : std::bit_cast<std::uint64_t>(cell + 0.0);
};

struct DistinctRows {
  Indices first_rows;   // of each distinct location, ascending
  Indices location_of;  // each row's position in first_rows
};

DistinctRows distinct_rows(RowsView rows, Context& context);

// For each row, the mean of the `values` of the rows that equal it and are on its side.
Values means_of_equal_rows(const DistinctRows& distinct, const std::vector<bool>& sides,
                           ValueSpan values);

}  // namespace outskirts
