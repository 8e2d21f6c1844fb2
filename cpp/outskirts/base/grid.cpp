#include "outskirts/base/grid.hpp"

#include <algorithm>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"

namespace outskirts {

// A few rows at a time, so that both sides stay in the cache.
Matrix gather_rows(GridView grid, IndexSpan picks) {
  constexpr std::size_t kRows = 8;
  Matrix picked(picks.size(), grid.columns);
  Pacer pacer;
  for (std::size_t first = 0; first < picks.size(); first += kRows) {
    const std::size_t end = std::min(first + kRows, picks.size());
    for (std::size_t c = 0; c < grid.columns; ++c) {
      for (std::size_t i = first; i < end; ++i) picked[i][c] = grid(picks[i], c);
    }
    pacer.passed(kRows * grid.columns);
  }
  return picked;
}

ColumnMatrix gather_by_column(GridView grid, IndexSpan picks) {
  ColumnMatrix picked(picks.size(), grid.columns);
  Pacer pacer;
  for (std::size_t c = 0; c < grid.columns; ++c, pacer.passed(picks.size())) {
    const std::span<double> cells = picked.span().column(c);
    for (std::size_t i = 0; i < picks.size(); ++i) cells[i] = grid(picks[i], c);
  }
  return picked;
}

void place_columns(std::span<const GridView> parts, GridSpan into, Context& context) {
  // A thread takes a few pages at a time, and so does not wait for another to clear one.
  constexpr std::size_t kCachedRows = 256, kBlockCells = 1 << 20;
  std::size_t columns = 0;
  for (const GridView& part : parts) {
    require(part.rows == into.rows, "Give each row a cell in each column.");
    columns += part.columns;
  }
  require(columns == into.columns, "The columns do not fill their place.");
  parallel_for(into.rows, kBlockCells / (into.row_step + 1), context,
               [&](std::size_t begin, std::size_t end) {
                 for (std::size_t first = begin; first < end; first += kCachedRows) {
                   const std::size_t last = std::min(first + kCachedRows, end);
                   std::size_t place = 0;
                   for (const GridView& part : parts) {
                     for (std::size_t c = 0; c < part.columns; ++c, ++place) {
                       for (std::size_t row = first; row < last; ++row)
                         into(row, place) = part(row, c);
                     }
                   }
                 }
               });
}

}  // namespace outskirts
