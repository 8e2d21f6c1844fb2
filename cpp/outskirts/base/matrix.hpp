// Dense row-major tables: a borrowed view and an owning matrix.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "outskirts/base/context.hpp"

namespace outskirts {

using Index = std::uint32_t;
using Indices = std::vector<Index>;
using Values = std::vector<double>;
using IndexSpan = std::span<const Index>;
using ValueSpan = std::span<const double>;

inline constexpr std::size_t kMaxRows = 2'000'000'000;
// Squares of such cells can be summed without overflow.
inline constexpr double kMaxMagnitude = 1e150;

struct RowsView {
  const double* data = nullptr;
  std::size_t rows = 0;
  std::size_t columns = 0;

  const double* operator[](std::size_t row) const { return data + row * columns; }
  RowsView slice(std::size_t begin, std::size_t end) const {
    return {(*this)[begin], end - begin, columns};
  }
};

struct Matrix {
  std::size_t rows = 0;
  std::size_t columns = 0;
  Values cells;

  Matrix() = default;
  Matrix(std::size_t row_count, std::size_t column_count, double fill = 0.0);
  explicit Matrix(RowsView view);

  double* operator[](std::size_t row) { return cells.data() + row * columns; }
  const double* operator[](std::size_t row) const { return cells.data() + row * columns; }
  operator RowsView() const { return {cells.data(), rows, columns}; }
  void append(const double* row) {
    cells.insert(cells.end(), row, row + columns);
    ++rows;
  }

  template <class Archive>
  void fields(Archive& archive) {
    archive("rows", rows)("columns", columns)("cells", cells);
  }
  void restore() const;
};

enum class Missing { kRefuse, kAllow };

// Names the first cell that is NaN, infinite or beyond kMaxMagnitude.
void require_finite(RowsView rows, Missing missing = Missing::kRefuse);
void require_finite(ValueSpan values, const char* name);
void require_weights(ValueSpan weights);
void require_columns(RowsView rows, std::size_t expected);
// At least `fewest` rows and one column.
void require_rows(RowsView rows, std::size_t fewest);
void require_rows_exist(IndexSpan picks, std::size_t rows);
// They must also be distinct.
void require_columns_exist(IndexSpan picks, std::size_t columns);
std::vector<bool> column_mask(IndexSpan picks, std::size_t columns);

Indices all_indices(std::size_t count);
// Evenly spaced positions: all of them when `count` <= `most`.
Indices spread_indices(std::size_t count, std::size_t most);
Matrix gather(RowsView rows, IndexSpan picks);
Matrix gather_columns(RowsView rows, IndexSpan picks);

template <class T>
std::vector<T> gather(const std::vector<T>& values, IndexSpan picks) {
  std::vector<T> picked;
  picked.reserve(picks.size());
  for (Pacer pacer; picked.size() < picks.size();) {
    const std::size_t first = picked.size(), step = std::min(picks.size() - first, Pacer::kCells);
    picked.resize(first + step);
    for (std::size_t i = first; i < first + step; ++i) picked[i] = values[picks[i]];
    pacer.passed(step);
  }
  return picked;
}

template <class Predicate>
Indices indices_where(std::size_t count, Predicate holds) {
  Indices found;
  Pacer pacer;
  for (Index i = 0; i < count; ++i, pacer.passed()) {
    if (holds(i)) found.push_back(i);
  }
  return found;
}

inline double within_max_magnitude(double value) {
  return value > kMaxMagnitude ? kMaxMagnitude : value > -kMaxMagnitude ? value : -kMaxMagnitude;
}

inline double square(double value) { return value * value; }

inline double dot(const double* a, const double* b, std::size_t count) {
  double total = 0;
  for (std::size_t i = 0; i < count; ++i) total += a[i] * b[i];
  return total;
}

inline double squared_distance(const double* a, const double* b, std::size_t count) {
  double total = 0;
  for (std::size_t i = 0; i < count; ++i) total += square(a[i] - b[i]);
  return total;
}

}  // namespace outskirts
