// Tables in either layout. Work that treats a whole column alike is fastest where that column's
// cells lie side by side.
#pragma once

#include "outskirts/base/aligned.hpp"
#include "outskirts/base/matrix.hpp"

namespace outskirts {

template <class Cell>
struct Grid {
  Cell* data = nullptr;
  std::size_t rows = 0, columns = 0, row_step = 0, column_step = 0;

  Cell& operator()(std::size_t row, std::size_t column) const {
    return data[row * row_step + column * column_step];
  }
  Grid slice(std::size_t begin, std::size_t end) const {
    return {data + begin * row_step, end - begin, columns, row_step, column_step};
  }
  Grid band(std::size_t first_column, std::size_t count) const {
    return {data + first_column * column_step, rows, count, row_step, column_step};
  }
  Grid transposed() const { return {data, columns, rows, column_step, row_step}; }
  // Where `row_step` is 1.
  std::span<Cell> column(std::size_t column) const { return {data + column * column_step, rows}; }
};

using GridSpan = Grid<double>;

struct GridView : Grid<const double> {
  GridView(Grid<const double> grid) : Grid(grid) {}
  GridView(GridSpan grid)
      : Grid{grid.data, grid.rows, grid.columns, grid.row_step, grid.column_step} {}
  GridView(RowsView view) : Grid{view.data, view.rows, view.columns, view.columns, 1} {}
  GridView(const Matrix& matrix) : GridView(RowsView(matrix)) {}
};

inline GridSpan grid_of(Matrix& matrix) {
  return {matrix.cells.data(), matrix.rows, matrix.columns, matrix.columns, 1};
}

// Stored column by column, and not initialised. Each column may be written up to the next multiple
// of kRowStep rows.
class ColumnMatrix {
 public:
  static constexpr std::size_t kRowStep = 32;

  ColumnMatrix(std::size_t rows = 0, std::size_t columns = 0)
      : rows_(rows), columns_(columns), cells_(stride() * columns) {}

  GridSpan span() { return {cells_.data(), rows_, columns_, 1, stride()}; }
  GridView view() const { return Grid<const double>{cells_.data(), rows_, columns_, 1, stride()}; }

 private:
  // An odd number of cache lines, so that a row's cells do not compete for one set of the cache.
  std::size_t stride() const { return round_up(rows_, kRowStep) + 8; }

  std::size_t rows_, columns_;
  AlignedVector<double> cells_;
};

Matrix gather_rows(GridView grid, IndexSpan picks);
ColumnMatrix gather_by_column(GridView grid, IndexSpan picks);
// Copies the `parts`, side by side.
void place_columns(std::span<const GridView> parts, GridSpan into, Context& context);
// For `require_columns`.
inline RowsView shape_of(GridView grid) { return {nullptr, grid.rows, grid.columns}; }

}  // namespace outskirts
