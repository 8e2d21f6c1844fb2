#include "outskirts/base/matrix.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <string>

#include "outskirts/base/aligned.hpp"
#include "outskirts/base/errors.hpp"

namespace outskirts {
namespace {

// On the bits and without branches, which compilers turn into vector code. NaN counts as beyond.
bool all_within_max_magnitude(ValueSpan cells) {
  constexpr std::uint64_t kSign = std::uint64_t{1} << 63;
  std::uint64_t borrows = 0;
  for (double cell : cells) {
    borrows |=
        std::bit_cast<std::uint64_t>(kMaxMagnitude) - (std::bit_cast<std::uint64_t>(cell) & ~kSign);
  }
  return (borrows & kSign) == 0;
}

[[noreturn]] void refuse_cell(double cell, std::size_t row, std::size_t column) {
  const std::string where = " at row " + std::to_string(row) + ", column " +
                            std::to_string(column) + " (counting from 0). ";
  if (std::isnan(cell)) {
    throw InvalidInput("X holds NaN" + where +
                       "Fill or drop missing cells, or use Detector, which takes them.");
  }
  const std::string what = std::isinf(cell) ? "infinity" : "a value beyond 1e150";
  throw InvalidInput("X holds " + what + where + "Replace it or drop the row.");
}

}  // namespace

Matrix::Matrix(std::size_t row_count, std::size_t column_count, double fill)
    : rows(row_count), columns(column_count) {
  cells.reserve(rows * columns);
  ask_for_large_pages(cells.data(), rows * columns * sizeof(double));
  for (Pacer pacer; cells.size() < rows * columns;) {
    const std::size_t step = std::min(rows * columns - cells.size(), Pacer::kCells);
    cells.resize(cells.size() + step, fill);
    pacer.passed(step);
  }
}

Matrix::Matrix(RowsView view) : rows(view.rows), columns(view.columns) {
  cells.reserve(rows * columns);
  ask_for_large_pages(cells.data(), rows * columns * sizeof(double));
  for (Pacer pacer; cells.size() < rows * columns;) {
    const std::size_t step = std::min(rows * columns - cells.size(), Pacer::kCells);
    cells.insert(cells.end(), view.data + cells.size(), view.data + cells.size() + step);
    pacer.passed(step);
  }
}

void Matrix::restore() const {
  require(rows <= kMaxRows && columns <= kMaxRows && rows * columns == cells.size(),
          "A matrix's shape does not match its cells.");
}

void require_finite(RowsView rows, Missing missing) {
  constexpr std::size_t kRun = 256;
  const std::size_t count = rows.rows * rows.columns;
  Pacer pacer;
  for (std::size_t begin = 0; begin < count; begin += kRun, pacer.passed(kRun)) {
    const ValueSpan run(rows.data + begin, std::min(kRun, count - begin));
    if (all_within_max_magnitude(run)) continue;
    for (std::size_t i = begin; i < begin + run.size(); ++i) {
      const double cell = rows.data[i];
      if (std::abs(cell) <= kMaxMagnitude || (std::isnan(cell) && missing == Missing::kAllow))
        continue;
      refuse_cell(cell, i / rows.columns, i % rows.columns);
    }
  }
}

void require_finite(ValueSpan values, const char* name) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::isfinite(values[i])) continue;
    throw InvalidInput(std::string(name) + " holds NaN or infinity at position " +
                       std::to_string(i) + ". Give finite numbers.");
  }
}

void require_weights(ValueSpan weights) {
  require(std::ranges::all_of(weights, [](double w) { return w >= 0 && w <= kMaxMagnitude; }),
          "Weights must be finite and not negative.");
}

void require_columns(RowsView rows, std::size_t expected) {
  if (rows.columns == expected) return;
  throw InvalidInput("X has " + std::to_string(rows.columns) + " columns, but the model takes " +
                     std::to_string(expected) + ". Give the columns that it was fitted on.");
}

void require_rows(RowsView rows, std::size_t fewest) {
  require(rows.columns > 0, "X has no columns. Give at least one.");
  require(rows.rows <= kMaxRows, "X has over two billion rows. Fit on a sample.");
  if (rows.rows >= fewest) return;
  throw InvalidInput("X has " + std::to_string(rows.rows) + " sample(s), but this needs at least " +
                     std::to_string(fewest) + " rows.");
}

void require_rows_exist(IndexSpan picks, std::size_t rows) {
  for (Index pick : picks) require(pick < rows, "A row position is past the end of X.");
}

void require_columns_exist(IndexSpan picks, std::size_t columns) { column_mask(picks, columns); }

std::vector<bool> column_mask(IndexSpan picks, std::size_t columns) {
  std::vector<bool> mask(columns);
  for (Index pick : picks) {
    require(pick < columns && !mask[pick], "A column position is repeated or past the end of X.");
    mask[pick] = true;
  }
  return mask;
}

Indices all_indices(std::size_t count) {
  Indices indices(count);
  std::iota(indices.begin(), indices.end(), Index{0});
  return indices;
}

Indices spread_indices(std::size_t count, std::size_t most) {
  Indices indices(std::min(count, most));
  for (std::size_t i = 0; i < indices.size(); ++i) {
    indices[i] = static_cast<Index>(i * count / indices.size());
  }
  return indices;
}

Matrix gather_columns(RowsView rows, IndexSpan picks) {
  Matrix picked(rows.rows, picks.size());
  Pacer pacer;
  for (std::size_t row = 0; row < rows.rows; ++row, pacer.passed(picks.size())) {
    for (std::size_t c = 0; c < picks.size(); ++c) picked[row][c] = rows[row][picks[c]];
  }
  return picked;
}

Matrix gather(RowsView rows, IndexSpan picks) {
  Matrix picked(picks.size(), rows.columns);
  Pacer pacer;
  for (std::size_t i = 0; i < picks.size(); ++i, pacer.passed(rows.columns)) {
    std::copy_n(rows[picks[i]], rows.columns, picked[i]);
  }
  return picked;
}

}  // namespace outskirts
