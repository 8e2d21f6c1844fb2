#include <algorithm>

#include "harness.hpp"
#include "outskirts/neighbors/local_outlier_factor.hpp"
#include "outskirts/neighbors/nearest_rows.hpp"

using namespace outskirts;

namespace {

using Ranking = std::vector<std::pair<double, Index>>;

Ranking nearest(RowsView rows, const double* query, std::size_t k) {
  Ranking all;
  for (Index row = 0; row < rows.rows; ++row) {
    if (rows[row] == query) continue;
    all.emplace_back(std::sqrt(squared_distance(rows[row], query, rows.columns)), row);
  }
  std::partial_sort(all.begin(), all.begin() + k, all.end());
  all.resize(k);
  return all;
}

void check_exact(const neighbors::NearestRows& found, RowsView rows, RowsView queries) {
  const std::size_t k = found.distances.columns;
  for (Index q : spread_indices(queries.rows, 60)) {
    const Ranking expected = nearest(rows, queries[q], k);
    for (std::size_t i = 0; i < k; ++i) {
      CHECK(close(found.distances[q][i], expected[i].first));
      CHECK(found.rows[q * k + i] == expected[i].second);
    }
  }
}

}  // namespace

TEST(neighbours_equal_brute_force_in_narrow_and_wide_tables) {
  Context context(3);
  for (std::size_t count : {9, 130, 2100}) {
    for (std::size_t columns : {1, 3, 17, 70}) {
      const Matrix rows = normal_rows(count, columns), queries = normal_rows(21, columns, 1);
      check_exact(neighbors::nearest_rows(rows, queries, 7, context), rows, queries);
      check_exact(neighbors::nearest_other_rows(rows, 7, context), rows, rows);
    }
  }
}

TEST(ties_and_copies_go_to_the_lowest_row_even_far_from_the_origin) {
  Matrix rows = normal_rows(900, 3);
  for (double& cell : rows.cells) cell = 1e9 + std::round(2 * cell);
  Context context(3);
  check_exact(neighbors::nearest_other_rows(rows, 12, context), rows, rows);
}

TEST(the_local_outlier_factor_follows_its_definition) {
  const Matrix rows = normal_rows(400, 5);
  neighbors::LofOptions options;
  options.k = 10;
  options.kernel.kind = pairwise::KernelKind::kLinear;
  Context context(3);
  const Values found = neighbors::LocalOutlierFactor::fit(rows, options, context).training_scores;

  std::vector<Ranking> near;
  for (Index row = 0; row < rows.rows; ++row) near.push_back(nearest(rows, rows[row], options.k));
  Values reach(rows.rows);
  for (Index row = 0; row < rows.rows; ++row) {
    for (auto [gap, other] : near[row]) reach[row] += std::max(gap, near[other].back().first);
  }
  for (Index row = 0; row < rows.rows; ++row) {
    double factor = 0;
    for (auto [gap, other] : near[row]) factor += reach[row] / reach[other] / options.k;
    CHECK(close(found[row], factor));
  }
}
