#include <algorithm>
#include <cmath>
#include <memory>

#include "harness.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/review/picker.hpp"

using namespace outskirts;

TEST(a_picker_follows_finds_and_offers_each_row_once) {
  constexpr std::size_t kRows = 1500, kFinds = 30;
  Random random(0);
  Matrix rows(kRows, 3), keys(1, kRows);
  for (double& cell : rows.cells) cell = random.normal();
  for (double& key : keys.cells) key = random.below(50);
  for (std::size_t row = 0; row < kFinds; ++row) rows[row][0] += 8;
  rows[100][1] = keys[0][100] = NAN;
  // The scores say nothing, so all must come from the cells and the verdicts.
  const Values scores(kRows), probabilities(kRows, 0.02);
  Context context(2);
  const review::Picker picker({rows, {}, scores, probabilities, {}, {}, keys, {}}, {}, context);

  const auto is_open = std::make_unique<bool[]>(kRows);
  std::fill_n(is_open.get() + 3, kRows - 3, true);
  const review::Verdicts verdicts{{0, true}, {1, true}, {2, true}};
  Indices picks = picker.next(verdicts, {is_open.get(), kRows}, 2 * kRows, context).rows;
  CHECK(std::count_if(picks.begin(), picks.begin() + 20, [](Index row) { return row < kFinds; }) >=
        12);
  std::ranges::sort(picks);
  CHECK(picks == indices_where(kRows, [](Index row) { return row >= 3; }));
}
