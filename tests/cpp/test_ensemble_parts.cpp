// The default detector's parts, against plain loops and values worked out by hand.
#include <algorithm>

#include "harness.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/ensemble/channel.hpp"
#include "outskirts/ensemble/checks/usual_values.hpp"

using namespace outskirts;
using namespace ensemble;

TEST(each_sample_gives_its_nearest_row_of_another_group) {
  const Matrix rows = normal_rows(75, 7);
  Indices groups = all_indices(75);
  for (Index& group : groups) group /= 3;
  const neighbors::RowSamples samples(rows, all_indices(75), 32);
  const std::vector<float> squares = samples.nearest(rows, {groups, groups});
  for (std::size_t i = 0; i < squares.size(); ++i) {
    double least = INFINITY;
    for (std::size_t row = i % 32; row < 75; row += 32) {
      if (groups[row] == groups[i / 32]) continue;
      least = std::min(least, squared_distance(rows[row], rows[i / 32], 7));
    }
    CHECK(close(squares[i], least, 1e-5));
  }
}

TEST(one_boosted_stump_takes_a_newton_step) {
  // Rows 0 to 2 are flagged, and lie apart from the other six.
  Matrix rows(9, 1);
  rows.cells = {5, 5, 5, 1, 1, 1, 1, 1, 1};
  Context context(1);
  forest::BinnedRows binned(rows, 9, context);
  binned.append(rows, context);
  const forest::BoostingOptions options{
      .trees = 1, .learning_rate = 1, .most_leaves = 2, .ridge = 1, .row_share = 1};
  const Values chances =
      forest::BoostedTrees::fit(binned, all_indices(3), Indices{3, 4, 5, 6, 7, 8}, options, context)
          .score(rows, context);
  const double start = 3.5 / 10, curvature = start * (1 - start);
  const auto after = [&](double step) { return 1 / (1 + (1 - start) / start * std::exp(-step)); };
  CHECK(close(chances[0], after(3 * (1 - start) / (3 * curvature + 1)), 1e-4));
  CHECK(close(chances[8], after(-6 * start / (6 * curvature + 1)), 1e-4));
}

TEST(boosting_finds_the_true_chances_from_all_rows_or_from_a_weighted_draw) {
  const Matrix rows = normal_rows(30'000, 5);
  const auto chance = [&](Index row) { return rows[row][0] * rows[row][1] > 1 ? 0.4 : 0.02; };
  Random random(1);
  Indices flagged, others;
  for (Index row = 0; row < rows.rows; ++row) {
    (random.uniform() < chance(row) ? flagged : others).push_back(row);
  }
  Context context(2);
  forest::BinnedRows binned(rows, rows.rows, context);
  binned.append(rows, context);
  for (const std::size_t most_rows : {6000, 30'000}) {
    Values errors = forest::BoostedTrees::fit(binned, flagged, others,
                                              {.most_rows = most_rows, .column_share = 1}, context)
                        .score(rows, context);
    for (Index row = 0; row < rows.rows; ++row) errors[row] -= chance(row);
    CHECK(std::abs(mean(errors)) < 0.005 && deviation(errors) < 0.06);
  }
}

TEST(copies_share_a_group_and_a_fold_but_coincidences_do_not) {
  Context context(1);
  Matrix rows = normal_rows(100, 4);
  rows[7][2] = NAN;
  std::copy_n(rows[7], 4, rows[50]);
  const validation::Groups groups = validation::groups_of_copies(rows, context);
  CHECK(groups[50] == 7 && validation::group_count(groups) == 99);
  CHECK(validation::Companions(groups).of(Indices{3, 50}) == Indices{7});
  const validation::Folds folds = validation::stratified_folds(groups, all_indices(8), 4, 0);
  CHECK(folds[50] == folds[7] && std::count(folds.begin(), folds.begin() + 8, 0) == 2);

  for (double& cell : rows.cells) cell = cell > 0;
  CHECK(validation::groups_of_copies(rows, context) == all_indices(100));
}

TEST(an_excess_is_a_distance_in_margins) {
  // 0 to 100 and 1000 to 1100 in steps of 1, and one wild value.
  Observed observed;
  for (double start : {0, 1000}) {
    for (int step = 0; step <= 100; ++step) observed.all.push_back(start + step);
  }
  observed.all.push_back(1e6);
  const UsualValues usual(observed, {.margin_share = 0.5, .margin_steps = 10});
  CHECK(usual.excess(50.5).over_all == 0 && usual.excess(NAN).over_usual == 0);
  CHECK(close(usual.excess(-120).over_usual, 2) && close(usual.excess(820).over_usual, 3));
  CHECK(usual.excess(1e6).over_all == 0 && usual.excess(1e6).over_usual > 1000);
}

TEST(surprise_is_minus_the_log_of_the_share_that_scores_as_high) {
  Values scores, weights;
  for (int i = 1; i <= 10'000; ++i) {
    // An exponential tail, and as many outliers of no weight.
    scores.insert(scores.end(), {-std::log(i / 1e4) / 3, 100.0 + i});
    weights.insert(weights.end(), {1, 0});
  }
  const Polyline surprise = surprise_among(scores, weights, {});
  for (double score : {0.1, 1.0, 2.0}) CHECK(close(surprise.at(score), 3 * score, 1e-3));
  CHECK(surprise.at(10) > 12 && surprise.at(1e9) > surprise.at(1e8));
}
