#include "outskirts/context/numbered_keys.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/distinct_rows.hpp"
#include "outskirts/base/errors.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::context {
namespace {

constexpr std::size_t kSampleRows = 200'000, kMostOthers = 8;
// It takes more keys to go by their numbers of rows alone, since people round quantities.
constexpr std::size_t kFewestKeys = 20, kFewestKeysByCounts = 120;
constexpr double kLeastRowsPerKey = 3, kMostKeyShare = 0.2;
constexpr double kMostUnevenness = 0.05, kMostLikeness = 0.1;  // each beyond chance
// Keys that leave no number out were handed out in turn, and early ones may be alike to this
// extent.
constexpr double kFullShare = 0.93, kMostLikenessIfFull = 0.45;
// A column that is this smooth in the numbers shows them to be a quantity.
constexpr double kSmoothLikeness = 0.68;
constexpr double kErrors = 6;
// The keys must account for this share of another column's variance.
constexpr double kLeastExplained = 0.2;

// Kolmogorov's distance from a uniform spread.
bool are_even(const Values& sorted) {
  double most = 0;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    const double place = (sorted[i] - sorted.front()) / (sorted.back() - sorted.front());
    most = std::max(most, std::abs(place - i / (sorted.size() - 1.0)));
  }
  return most < kMostUnevenness + 1.4 / std::sqrt(sorted.size());
}

// The rank correlation of each key's value with the next key's.
double likeness_of(const Values& by_key) {
  const Values ranks = rank_shares(by_key);
  const double centre = mean(ranks), variance = square(deviation(ranks));
  double product = 0;
  for (std::size_t i = 1; i < ranks.size(); ++i) {
    product += (ranks[i] - centre) * (ranks[i - 1] - centre);
  }
  return variance > 1e-12 ? std::abs(product) / (ranks.size() * variance) : 0;
}

// The variance from one count to the next, over a Poisson count's. A few odd ones have no say.
double scatter_of(const Values& counts) {
  Values steps;
  for (std::size_t i = 1; i < counts.size(); ++i) {
    steps.push_back(2 * square(std::sqrt(counts[i]) - std::sqrt(counts[i - 1])));
  }
  const double most = quantile(steps, 0.9);
  for (double& step : steps) step = std::min(step, most);
  return mean(steps);
}

// `ratio` is a variance over the one that chance gives, among so many keys.
bool exceeds_chance(double ratio, std::size_t keys) {
  return ratio > 1 + kErrors * std::sqrt(2.0 / keys);
}

}  // namespace

bool is_numbered_key(RowsView all, Index column, IndexSpan others, Context& context) {
  require_records(all, all.columns);
  require_columns_exist(others, all.columns);
  require(column < all.columns, "The key's column does not exist.");
  Indices picks = Random(0).sample(all.rows, kSampleRows);
  Values seen = KeyGroups(all, column, context).keys;
  std::ranges::sort(seen);
  if (seen.size() < kFewestKeys || !are_even(seen)) return false;
  // Copies would make any value seem to have more than its share.
  Values contents;
  for (Index row : picks) contents.push_back(content_of(all[row], all.columns));
  picks = gather(picks, distinct_rows({contents.data(), contents.size(), 1}, context).first_rows);
  const Values cells = column_values(all, column, picks);
  const KeyGroups groups({cells.data(), cells.size(), 1}, 0, context);
  const std::size_t keys = groups.size();
  const Indices order = ascending_order(groups.keys);
  Values counts;
  for (Index group : order) counts.push_back(groups[group].size());
  if (keys < kFewestKeys || mean(counts) < kLeastRowsPerKey) return false;
  const bool is_full = seen.size() >= kFullShare * (seen.back() - seen.front());
  const double most_likeness = std::min(kMostLikeness + 2.5 / std::sqrt(keys), kMostLikenessIfFull);
  if (std::ranges::max(counts) > kMostKeyShare * sum(counts) ||
      likeness_of(counts) > (is_full ? kMostLikenessIfFull : most_likeness)) {
    return false;
  }
  bool keys_differ = keys >= kFewestKeysByCounts && exceeds_chance(scatter_of(counts), keys);

  for (Index other : others.first(std::min(others.size(), kMostOthers))) {
    context.poll();
    Values ranks = column_values(all, other, picks), means;
    std::ranges::transform(ranks, ranks.begin(), nan_last);
    ranks = rank_shares(ranks);
    const double centre = mean(ranks), total = ranks.size() * square(deviation(ranks));
    double between = 0;
    for (Index group : order) {
      means.push_back(mean(gather(ranks, groups[group])));
      between += groups[group].size() * square(means.back() - centre);
    }
    const double by_chance = (keys - 1) * (total - between) / (ranks.size() - keys);
    if (other == column) continue;
    if (likeness_of(means) > kSmoothLikeness) return false;
    keys_differ |= between - by_chance > kLeastExplained * total &&
                   exceeds_chance(between / by_chance, keys) && likeness_of(means) < most_likeness;
  }
  return keys_differ;
}

}  // namespace outskirts::context
