// Rows of cells as text, before anything says which of them are data.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "outskirts/cells/kinds.hpp"

namespace outskirts::tables {

// A blank cell is empty.
using Row = std::vector<std::string>;
using Rows = std::span<const Row>;

// The number of cells up to the last filled one.
std::size_t length_of(const Row& row);
std::size_t filled_cells(const Row& row);
// Empty, past the row's end.
std::string_view cell_of(const Row& row, std::size_t column);
// Words, unless most of the column's filled cells are numbers or dates.
cells::Kind usual_kind(Rows rows, std::size_t column);

}  // namespace outskirts::tables
