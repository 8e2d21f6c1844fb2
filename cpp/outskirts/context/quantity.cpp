#include "outskirts/context/quantity.hpp"

#include <algorithm>
#include <optional>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::context {
namespace {

constexpr std::size_t kSampleRows = 200'000, kMostPairs = 3000, kFewestPairs = 30;
constexpr std::size_t kMostRatioColumns = 24, kMostQuantities = 16;
// Gaps are compared at their upper quartile, which is this many deviations of one normal value.
constexpr double kGapShare = 0.75, kDeviationsPerGap = 1.627;
// An amount is seldom negative, and reaches this many times as far above its median as below.
constexpr double kMostNegative = 0.15, kLeastSkew = 1.5, kKneeShare = 0.02;
// A ratio tells if it keeps within this share of the narrower of its parts.
constexpr double kTellingRatio = 0.6;
// If more pairs of rows are equal in a column, it holds states, whose spread means little.
constexpr double kMostTies = 0.3;
// A key that fixes a number is taken to narrow it this much.
constexpr double kLeastNarrowing = 0.02;
// Columns copy one another if their levels differ by less than this share of their spread.
constexpr double kCopyShare = 0.05;

// Each `first` row has a `mate` of its key, and a `stranger`.
struct Pairs {
  Indices first, mate, stranger;
};

Pairs pairs_of(RowsView records, Index key, Context& context) {
  const Indices sample = Random(0).sample(records.rows, kSampleRows);
  const Values keys = column_values(records, key, sample);
  const KeyGroups groups({keys.data(), keys.size(), 1}, 0, context);
  Random random(0);
  Pairs all;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    const IndexSpan rows = groups[group];
    for (std::size_t i = 0; i < rows.size() && rows.size() > 1; ++i) {
      all.first.push_back(sample[rows[i]]);
      all.mate.push_back(sample[rows[(i + 1 + random.below(rows.size() - 1)) % rows.size()]]);
    }
  }
  Pairs pairs;
  for (Index i : random.sample(all.first.size(), kMostPairs)) {
    const auto content = [&](Index row) { return content_of(records[row], records.columns); };
    if (content(all.first[i]) == content(all.mate[i])) continue;
    pairs.first.push_back(all.first[i]);
    pairs.mate.push_back(all.mate[i]);
    pairs.stranger.push_back(sample[random.below(sample.size())]);
  }
  return pairs;
}

// The differences in level from each first row to its mate, and to its stranger.
struct Steps {
  Values within, across;
};

Steps steps_of(const Quantity& quantity, RowsView records, const Pairs& pairs) {
  const auto level = [&](Index row) { return quantity.level(quantity.value(records[row])); };
  Steps steps;
  for (std::size_t i = 0; i < pairs.first.size(); ++i) {
    const double own = level(pairs.first[i]);
    steps.within.push_back(own - level(pairs.mate[i]));
    steps.across.push_back(own - level(pairs.stranger[i]));
  }
  return steps;
}

// NaN if too few are known.
double spread_of(const Values& steps) {
  Values sizes = without_nan(steps);
  for (double& size : sizes) size = std::abs(size);
  return sizes.size() < kFewestPairs ? NAN : quantile(sizes, kGapShare) / kDeviationsPerGap;
}

Values difference(Values first, const Values& second) {
  for (std::size_t i = 0; i < first.size(); ++i) first[i] -= second[i];
  return first;
}

double knee_of(Values values) {
  return std::max(quantile(gaps_from(0, std::move(values)), kKneeShare) / 2, 1 / kMaxMagnitude);
}

Values values_of(const Quantity& quantity, RowsView records, IndexSpan rows) {
  Values values;
  for (Index row : rows) values.push_back(quantity.value(records[row]));
  return without_nan(std::move(values));
}

bool is_amount(const Values& values) {
  const double low = std::max(quantile(values, 0.05), 0.0), middle = quantile(values, 0.5);
  return quantile(values, kMostNegative) >= 0 &&
         quantile(values, 0.95) - middle > kLeastSkew * (middle - low);
}

std::optional<Quantity> measured(Quantity quantity, const Steps& steps) {
  const double within = spread_of(steps.within), across = spread_of(steps.across);
  const double ties = std::ranges::count(steps.across, 0.0);
  if (!(across > 1e-100 && within >= 0) || ties > kMostTies * steps.across.size())
    return std::nullopt;
  quantity.narrowing = std::max(within / across, kLeastNarrowing);
  quantity.spread = quantity.narrowing * across;
  return quantity;
}

std::vector<Quantity> ratios_of(RowsView records, IndexSpan positive, const Pairs& pairs) {
  std::vector<Steps> logs;
  Values spreads;
  for (Index column : positive) {
    logs.push_back(steps_of({.column = column, .knee = 1 / kMaxMagnitude}, records, pairs));
    spreads.push_back(spread_of(logs.back().within));
  }
  const auto typical = [&](Index column) {
    return quantile(values_of({column}, records, pairs.first), 0.5);
  };
  std::vector<Quantity> found;
  Pacer pacer;
  for (std::size_t a = 0; a < positive.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b, pacer.passed(8 * kMostPairs)) {
      const double within = spread_of(difference(logs[a].within, logs[b].within));
      if (!(within < kTellingRatio * std::min(spreads[a], spreads[b]))) continue;
      // The larger over the smaller, as in a price per unit.
      const auto [divisor, column] = std::ranges::minmax(positive[a], positive[b], {}, typical);
      Quantity ratio{column, divisor};
      ratio.knee = knee_of(values_of(ratio, records, pairs.first)) / 100;
      const Steps steps = steps_of(ratio, records, pairs);
      if (spread_of(steps.across) < kCopyShare * spreads[a]) continue;
      if (const auto known = measured(ratio, steps)) found.push_back(*known);
    }
  }
  return found;
}

}  // namespace

void Quantity::require_within(std::size_t cells) const {
  require(column < cells && (divisor == kNoColumn || divisor < cells),
          "A quantity's column does not exist.");
  require(knee >= 0 && knee <= kMaxMagnitude && spread > 0, "A quantity has no scale.");
}

std::vector<Quantity> quantities_by(RowsView records, Index key, IndexSpan numbers,
                                    Context& context) {
  require_records(records, records.columns);
  require_columns_exist({&key, 1}, records.columns);
  require_columns_exist(numbers, records.columns);
  const Pairs pairs = pairs_of(records, key, context);
  std::vector<Quantity> found;
  Indices positive;
  for (Index column : numbers) {
    context.poll();
    Quantity quantity{column};
    const Values values = values_of(quantity, records, pairs.first);
    if (is_amount(values)) quantity.knee = knee_of(values);
    if (const auto known = measured(quantity, steps_of(quantity, records, pairs))) {
      found.push_back(*known);
    }
    if (quantile(values, 0.05) > 0 && positive.size() < kMostRatioColumns)
      positive.push_back(column);
  }
  std::ranges::copy(ratios_of(records, positive, pairs), std::back_inserter(found));
  std::ranges::stable_sort(found, {}, &Quantity::narrowing);

  std::vector<Quantity> kept;
  std::vector<Values> kept_steps;
  for (const Quantity& quantity : found) {
    Values steps = steps_of(quantity, records, pairs).across;
    const double least = kCopyShare * spread_of(steps);
    const auto is_copy = [&](const Values& other) {
      return spread_of(difference(steps, other)) < least;
    };
    if (std::ranges::any_of(kept_steps, is_copy)) continue;
    kept.push_back(quantity);
    kept_steps.push_back(std::move(steps));
    if (kept.size() == kMostQuantities) break;
  }
  return kept;
}

}  // namespace outskirts::context
