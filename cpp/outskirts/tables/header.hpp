// Finds the header among a table's first rows. O(cells).
//
// Titles, export details, group names, the header and units all come before the first row that has
// values where the rows far below have them. Of those, the header is the fullest.
#pragma once

#include <optional>

#include "outskirts/tables/rows.hpp"

namespace outskirts::tables {

struct HeaderOptions {
  std::optional<bool> has_header;  // the user's word
  std::vector<bool> is_expected;   // for each row, whether it names a fitted model's columns
};

struct Header {
  std::optional<std::size_t> position;
  std::size_t first_data_row = 0;
  bool is_numbers = false;  // and so could also be data
};

// There must be a row, and none may be empty.
Header find_header(Rows rows, const HeaderOptions& options);

}  // namespace outskirts::tables
