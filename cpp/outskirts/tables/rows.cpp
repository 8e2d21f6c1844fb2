#include "outskirts/tables/rows.hpp"

#include <algorithm>
#include <map>

namespace outskirts::tables {

using cells::Kind;

std::size_t length_of(const Row& row) {
  std::size_t length = row.size();
  while (length > 0 && row[length - 1].empty()) --length;
  return length;
}

std::size_t filled_cells(const Row& row) { return row.size() - std::ranges::count(row, ""); }

std::string_view cell_of(const Row& row, std::size_t column) {
  return column < row.size() ? std::string_view(row[column]) : std::string_view();
}

Kind usual_kind(Rows rows, std::size_t column) {
  std::map<Kind, std::size_t> counts;
  for (const Row& row : rows) ++counts[cells::kind_of(cell_of(row, column))];
  if (counts[Kind::kWord] >= counts[Kind::kNumber] + counts[Kind::kDate]) return Kind::kWord;
  return counts[Kind::kNumber] > counts[Kind::kDate] ? Kind::kNumber : Kind::kDate;
}

}  // namespace outskirts::tables
