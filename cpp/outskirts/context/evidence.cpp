#include "outskirts/context/evidence.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::context {
namespace {

constexpr std::size_t kSampleRows = 20'000;
constexpr double kBorders[] = {0.01, 0.05, 0.25, 0.5, 0.75, 0.9, 0.97, 0.99};
// Chance passes about one column in 1,000.
constexpr double kChance = 9, kChancePerRange = 2.1;

double evidence_of(const Values& flagged, const Values& others) {
  const Values filled = without_nan(others);
  Values borders;
  for (double share : kBorders) borders.push_back(quantile(filled, share));
  // A value at a border is a range of its own, which suits columns that are mostly one value.
  const auto counts_of = [&](const Values& values) {
    Values counts(2 * borders.size() + 2);
    for (double value : values) {
      const auto [first, end] = std::ranges::equal_range(borders, value);
      const bool is_tied = end - first > 1;
      ++counts[std::isnan(value) ? counts.size() - 1 : 2 * (first - borders.begin()) + is_tied];
    }
    return counts;
  };
  const Values ours = counts_of(flagged), theirs = counts_of(others);
  const double share = 1.0 * flagged.size() / (flagged.size() + others.size());
  const auto term = [](double seen, double due) {
    return seen > 0 ? seen * std::log(seen / due) : 0;
  };
  double evidence = -kChance;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    const double both = ours[i] + theirs[i];
    if (both == 0) continue;
    evidence += 2 * (term(ours[i], share * both) + term(theirs[i], (1 - share) * both));
    evidence -= kChancePerRange;
  }
  return evidence;
}

}  // namespace

Values evidence_for_flags(RowsView rows, IndexSpan flagged, Context& context) {
  require_rows_exist(flagged, rows.rows);
  require_finite(rows, Missing::kAllow);
  std::vector<bool> is_flagged(rows.rows);
  for (Index row : flagged) is_flagged[row] = true;
  Indices ours, theirs;
  for (Index i : Random(0).sample(flagged.size(), kSampleRows)) ours.push_back(flagged[i]);
  for (Index row : Random(0).sample(rows.rows, kSampleRows)) {
    if (!is_flagged[row]) theirs.push_back(row);
  }
  Values found(rows.columns);
  parallel_for(rows.columns, 1, context, [&](std::size_t c, std::size_t) {
    found[c] = evidence_of(column_values(rows, c, ours), column_values(rows, c, theirs));
  });
  return found;
}

}  // namespace outskirts::context
