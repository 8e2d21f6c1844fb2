#include <algorithm>

#include "harness.hpp"
#include "outskirts/base/aligned.hpp"
#include "outskirts/base/distinct_rows.hpp"
#include "outskirts/base/linear_algebra.hpp"
#include "outskirts/base/selection.hpp"
#include "outskirts/base/sorted_columns.hpp"
#include "outskirts/base/spectrum.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/features/whitening.hpp"

using namespace outskirts;

namespace {

// Column c takes about 2^c values near each whole number.
Matrix rows_with_ties(std::size_t count, std::size_t columns) {
  Matrix rows = normal_rows(count, columns, count);
  for (std::size_t i = 0; i < rows.cells.size(); ++i) {
    rows.cells[i] = std::round(std::ldexp(rows.cells[i], 3 * (i % columns) - 3)) / 1024;
  }
  return rows;
}

Matrix covariance_of(std::size_t count, std::size_t side, Context& context) {
  return moments_of(normal_rows(count, side), {}, context).covariance;
}

// Of `left` times `middle` times `right` transposed, for rows.
double product(const double* left, const Matrix& middle, const double* right) {
  double total = 0;
  for (std::size_t i = 0; i < middle.rows; ++i)
    total += left[i] * dot(middle[i], right, middle.rows);
  return total;
}

}  // namespace

TEST(selection_and_every_sort_agree_with_the_standard_sort) {
  Context context(3);
  for (std::size_t count : {1, 2, 3, 8, 31, 100, 1025}) {
    Matrix rows = rows_with_ties(count, 11);
    rows[count / 2][9] = NAN;
    std::vector<Values> found(rows.columns);
    for_each_sorted_column(rows, all_indices(count), context, [&](std::size_t c, ValueSpan sorted) {
      found[c].assign(sorted.begin(), sorted.end());
    });
    for (std::size_t c = 0; c < rows.columns; ++c) {
      const Values cells = without_nan(column_values(rows, c, all_indices(count)));
      Values sorted = cells;
      std::ranges::sort(sorted);
      CHECK(found[c] == sorted && gather(cells, ascending_order(cells)) == sorted);
      for (Index rank : spread_indices(cells.size(), 9)) {
        Values shuffled = cells;
        CHECK(nth_lowest(shuffled, rank) == sorted[rank] && shuffled[rank] == sorted[rank]);
        CHECK(std::ranges::max(std::span(shuffled).first(rank + 1)) == sorted[rank]);
        CHECK(std::ranges::min(std::span(shuffled).subspan(rank)) == sorted[rank]);
      }
    }
  }
}

TEST(a_recycled_buffer_serves_one_vector_at_a_time) {
  const Recycling recycling;
  const auto address = [](const AlignedVector<double>& cells) {
    return reinterpret_cast<std::uintptr_t>(cells.data());
  };
  [[maybe_unused]] const auto freed = address(AlignedVector<double>(20'000));
  AlignedVector<double> first(19'900, 1.0), second(19'900, 2.0);
  CHECK(first.back() == 1 && second.back() == 2);
#ifndef __SANITIZE_ADDRESS__
  CHECK(address(first) == freed);
#endif
  std::vector<AlignedVector<double>> many(40, first);
  many.assign(20, second);
  CHECK(std::ranges::count(many, second) == 20);
}

TEST(equal_rows_share_the_location_of_their_first_for_any_thread_count) {
  const Matrix rows = rows_with_ties(25'000, 3);
  Context one(1), several(3);
  const DistinctRows found = distinct_rows(rows, several);
  std::vector<Values> locations;
  for (Index row : found.first_rows) locations.emplace_back(rows[row], rows[row + 1]);
  for (std::size_t row = 0; row < rows.rows; ++row) {
    const Index location = found.location_of[row];
    CHECK(found.first_rows[location] <= row &&
          locations[location] == Values(rows[row], rows[row + 1]));
  }
  std::ranges::sort(locations);
  CHECK(std::ranges::adjacent_find(locations) == locations.end() && locations.size() < 1000);
  CHECK(found.location_of == distinct_rows(rows, one).location_of);
}

TEST(eigenvectors_diagonalise_a_matrix_of_any_rank) {
  Context context(3);
  for (std::size_t side : {1, 2, 7, 8, 41}) {
    for (std::size_t count : {1, 5, 200}) {
      const Matrix covariance = covariance_of(count, side, context);
      const auto [values, vectors] = symmetric_eigen(covariance, context);
      CHECK(std::ranges::is_sorted(values, std::greater()));
      for (std::size_t i = 0; i < side; ++i) {
        for (std::size_t j = 0; j <= i; ++j) {
          CHECK(close(dot(vectors[i], vectors[j], side), i == j, 1e-13));
          CHECK(close(product(vectors[i], covariance, vectors[j]), i == j ? values[i] : 0, 1e-12));
        }
      }
    }
  }
}

TEST(the_inverse_cholesky_factor_whitens_at_every_edge_of_a_panel) {
  Context context(3);
  for (std::size_t side : {1, 32, 33, 64, 101}) {
    const Matrix covariance = covariance_of(300, side, context),
                 whitener = inverse_cholesky(covariance, context);
    for (Index i : spread_indices(side, 12)) {
      for (std::size_t j = 0; j < side; ++j) {
        CHECK(close(product(whitener[i], covariance, whitener[j]), i == j));
        CHECK(j <= i || whitener[i][j] == 0);
      }
    }
  }
}

TEST(whitening_leaves_no_trace_of_other_columns_in_a_constant_one) {
  Matrix rows = normal_rows(500, 6);
  for (std::size_t row = 0; row < rows.rows; ++row) rows[row][2] = 0.1;
  Context context(1);
  const Matrix images = features::Whitening(rows, Values(6), {}, context).apply(rows, context);
  for (std::size_t row = 0; row < rows.rows; ++row) CHECK(images[row][2] == images[0][2]);
}
