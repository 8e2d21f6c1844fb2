#include "outskirts/ensemble/checks/usual_values.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "outskirts/base/errors.hpp"

namespace outskirts::ensemble {
namespace {

// A gap is worth weighing only if it stands out beside this many steps on one side of it.
constexpr std::size_t kNearbySteps = 16;

class Stretches {
 public:
  // From one distinct value to another, both included.
  struct Stretch {
    Index first, last;
  };

  Stretches(ValueSpan sorted, const CheckOptions& options) : options_(options) {
    for (Index i = 0; i < sorted.size(); ++i) {
      if (i > 0 && sorted[i] == sorted[i - 1]) continue;
      values_.push_back(sorted[i]);
      starts_.push_back(i);
    }
    starts_.push_back(sorted.size());
  }

  double low(Stretch stretch) const { return values_[stretch.first]; }
  double high(Stretch stretch) const { return values_[stretch.last]; }
  double rows(Stretch stretch) const { return starts_[stretch.last + 1] - starts_[stretch.first]; }
  // A single value has no width to go by.
  double margin(Stretch stretch) const {
    const double width = high(stretch) - low(stretch), steps = stretch.last - stretch.first;
    return steps > 0 ? width * (options_.margin_share + options_.margin_steps / steps) : INFINITY;
  }

  // Values that thin out quickly towards both ends need less of a margin.
  double margin_of_tails(Stretch stretch) const {
    const Index steps = std::min<Index>(options_.tail_steps, stretch.last - stretch.first);
    const double tail = std::max(values_[stretch.first + steps] - low(stretch),
                                 high(stretch) - values_[stretch.last - steps]);
    return std::max(options_.margin_tails * tail,
                    options_.least_margin_share * (high(stretch) - low(stretch)));
  }

  std::vector<Stretch> joined() const {
    const Index last = values_.size() - 1;
    Indices breaks = indices_where(last, [&](Index i) {
      const double below = values_[i] - values_[i - std::min<Index>(i, kNearbySteps)];
      const double above = values_[std::min<Index>(i + 1 + kNearbySteps, last)] - values_[i + 1];
      return gap_after(i) > options_.margin_share * std::min(below, above);
    });
    // Each stretch's ends know one another.
    Indices other_end(values_.size());
    const auto link = [&](Index first, Index end) { other_end[other_end[first] = end] = first; };
    Index first = 0;
    for (Index i : breaks) link(std::exchange(first, i + 1), i);
    link(first, last);
    std::ranges::stable_sort(breaks, {}, [&](Index i) { return gap_after(i); });
    for (Index i : breaks) {
      const Stretch below{other_end[i], i}, above{i + 1, other_end[i + 1]};
      if (gap_after(i) <= margin(rows(below) >= rows(above) ? below : above)) {
        link(below.first, above.last);
      }
    }
    std::vector<Stretch> found;
    for (first = 0; first <= last; first = other_end[first] + 1)
      found.push_back({first, other_end[first]});
    return found;
  }

 private:
  double gap_after(Index i) const { return values_[i + 1] - values_[i]; }

  const CheckOptions& options_;
  Values values_;
  Indices starts_;
};

}  // namespace

UsualValues::UsualValues(const Observed& observed, const CheckOptions& options) {
  const Values& sorted = observed.all;
  if (sorted.empty()) return;
  const Stretches stretches(sorted, options);
  std::vector<Stretches::Stretch> found = stretches.joined();
  std::ranges::stable_sort(found, {}, [&](auto stretch) { return -stretches.rows(stretch); });
  const double fewest = std::max<double>(options.usual_share * sorted.size(), options.usual_rows);
  const auto is_usual = [&](Stretches::Stretch stretch) {
    const std::size_t cleared =
        std::ranges::upper_bound(observed.cleared, stretches.high(stretch)) -
        std::ranges::lower_bound(observed.cleared, stretches.low(stretch));
    return stretches.rows(stretch) >= fewest || cleared >= observed.vouchers;
  };
  usual_ = std::stable_partition(found.begin() + 1, found.end(), is_usual) - found.begin();
  const bool is_constant = sorted.front() == sorted.back();
  for (const auto stretch : found) {
    const double slack = is_constant ? options.rounding * std::abs(sorted[0]) : 0;
    const bool has_width = stretch.first < stretch.last;
    double margin = std::min(stretches.margin(stretch), stretches.margin_of_tails(stretch));
    if (!lows_.empty() && (lows_.size() >= usual_ || !has_width)) {
      // A few values far out may be part of a long tail, whose spacing grows with its length.
      margin = std::max(margin, options.margin_share * std::abs(stretches.low(stretch) - lows_[0]));
    }
    lows_.push_back(stretches.low(stretch) - slack);
    highs_.push_back(stretches.high(stretch) + slack);
    margins_.push_back(std::max(std::min(margin, observed.most_margin), observed.least_margin));
  }
}

void UsualValues::restore() const {
  require(highs_.size() == lows_.size() && margins_.size() == lows_.size(),
          "A check's sizes disagree.");
}

Excess UsualValues::excess_of_uncommon(double value) const {
  Excess least{kMaxMagnitude, kMaxMagnitude};
  for (std::size_t i = 0; i < lows_.size(); ++i) {
    const double gap = std::max({lows_[i] - value, value - highs_[i], 0.0});
    least.over_all = std::min(least.over_all, margins_[i] > 0 ? gap / margins_[i] : gap > 0);
    if (i < usual_) least.over_usual = least.over_all;
  }
  return least;
}

}  // namespace outskirts::ensemble
