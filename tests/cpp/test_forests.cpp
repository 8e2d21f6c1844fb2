#include <algorithm>
#include <cmath>

#include "harness.hpp"
#include "outskirts/base/state.hpp"
#include "outskirts/forest/extra_trees.hpp"
#include "outskirts/forest/isolation_forest.hpp"

using namespace outskirts;

static void check_against_a_walk_of_the_stored_trees(std::size_t width) {
  const Matrix rows = rows_with_outliers(500, width, 40);
  const Matrix queries = rows_with_outliers(77, width, 30, 1);
  Context context(3);
  const auto model = forest::ExtraTrees::fit(rows, all_indices(60), {.trees = 21}, context).model;
  const Values scores = model.score(queries, context);

  const State state = save_state(model);
  const auto field = [&](const std::string& name) { return state.at("model.trees." + name); };
  const auto origin = std::get<Values>(field("narrowing.origin"));
  const auto factors = std::get<Values>(field("narrowing.factors"));
  const auto thresholds = std::get<std::vector<float>>(field("nodes.thresholds"));
  const auto values = std::get<std::vector<float>>(field("nodes.values"));
  const auto columns = std::get<Indices>(field("nodes.columns"));
  const auto children = std::get<Indices>(field("nodes.children"));
  const auto roots = std::get<Indices>(field("roots"));
  for (std::size_t q = 0; q < queries.rows; ++q) {
    double total = 0;
    for (Index node : roots) {
      while (children[node] != node) {
        const Index c = columns[node];
        const auto cell = static_cast<float>((queries[q][c] - origin[c]) * factors[c]);
        node = children[node] + (cell > thresholds[node]);
      }
      total += values[node];
    }
    CHECK(close(scores[q], total / roots.size(), 1e-6));
  }
}

TEST(a_forests_score_equals_walking_its_stored_trees) {
  check_against_a_walk_of_the_stored_trees(19);
  check_against_a_walk_of_the_stored_trees(3000);  // most columns have no split
}

TEST(extra_trees_find_the_column_that_explains_the_flags) {
  Context context(3);
  const auto fit =
      forest::ExtraTrees::fit(rows_with_outliers(800, 6, 40), all_indices(40), {}, context);
  CHECK(auc(fit.out_of_bag, 40) > 0.99);
  CHECK(fit.relevances[0] > 0.5);
}

TEST(an_isolation_forest_ranks_outliers_first_and_typical_rows_near_a_half) {
  Context context(3);
  const Matrix rows = rows_with_outliers(800, 3, 8);
  const Values scores =
      forest::IsolationForest::fit(rows, all_indices(800), all_indices(800), {}, context)
          .training_scores;
  CHECK(auc(scores, 8) > 0.97);
  CHECK(std::ranges::count_if(scores, [](double s) { return s > 0.35 && s < 0.55; }) > 700);
}

TEST(a_block_of_rows_scores_as_each_row_does_alone_for_trees_of_any_size) {
  Matrix rows = normal_rows(3000, 5), queries = normal_rows(700, 5, 1);
  // A flag, many categories, and an amount that is often zero.
  for (Matrix* table : {&rows, &queries}) {
    for (std::size_t row = 0; row < table->rows; ++row) {
      double* cells = (*table)[row];
      cells[0] = cells[0] > 1;
      cells[1] = std::round(12 * cells[1]);
      cells[2] = std::max(cells[2], 0.0);
    }
  }
  const Indices flagged = indices_where(rows.rows, [](Index row) { return row % 3 == 0; });
  Context context(3);
  for (std::size_t leaves : {1, 6, 200, 5000}) {
    const forest::ExtraTreesOptions options{
        .trees = 20, .least_leaf_rows = 2, .most_leaves = leaves};
    const auto trees = forest::ExtraTrees::fit(rows, flagged, options, context).model;
    const Values together = trees.score(queries, context);
    for (Index row : all_indices(queries.rows)) {
      CHECK(together[row] == trees.score(RowsView(queries).slice(row, row + 1), context)[0]);
    }
  }
}
