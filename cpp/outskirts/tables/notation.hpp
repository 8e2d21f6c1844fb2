// Which of its two readings a column's cells get, by the weight of the cells that leave no doubt:
// the column's own and, failing those, the ones in the table's other columns.
#pragma once

#include <optional>

#include "outskirts/tables/census.hpp"

namespace outskirts::tables {

struct Choice {
  std::optional<bool> second;  // whether the second reading holds; nothing if no cell says
  bool is_doubtful = false;    // some cell's value depends on a choice that is not clear
};

// Whether so few cells, beside so many, are more likely slips than a way of writing.
bool are_stray(std::size_t count, std::size_t others);

// For a training table. Where only strays speak, they decide if there is no `usual` first reading.
std::vector<Choice> choose_readings(std::span<const Evidence> columns, bool has_usual);

// For new rows. The readings that a model has learnt hold, unless they are plainly contradicted.
std::vector<Choice> confirm_readings(std::span<const Evidence> columns,
                                     const std::vector<bool>& learnt);

// The median magnitude of the numbers that are not 0; or 0.
double usual_size(ValueSpan numbers);

// Beside "58%", a bare number may be 0.58 or 58. This gives 1 or 0.01, whichever brings `numbers`
// nearer to the usual `size`; or nothing, if they then still lie over `farthest` times from it.
std::optional<double> percent_factor(ValueSpan numbers, double size, double farthest);

}  // namespace outskirts::tables
