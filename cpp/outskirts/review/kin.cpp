#include "outskirts/review/kin.hpp"

#include <algorithm>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::review {

Kin::Kin(ValueSpan keys, ValueSpan times, const KinOptions& options)
    : options_(options), places_(keys.size()), keys_(keys.begin(), keys.end()) {
  require(times.empty() || times.size() == keys.size(), "Give one time per row, or none.");
  const Indices by_time = times.empty() ? all_indices(keys.size()) : ascending_order(times);
  order_ = gather(by_time, ascending_order(gather(keys_, by_time)));
  keys_ = gather(keys_, order_);
  for (Index place = 0; place < order_.size(); ++place) places_[order_[place]] = place;
}

void Kin::add_evidence(const Verdicts& verdicts, double weight, Values& worths) const {
  Values nearness;
  for (std::size_t gap = 0; gap <= options_.reach; ++gap) {
    nearness.push_back(1 / (1 + square(gap / options_.half_gap)));
  }
  std::vector<Tally> near(order_.size());
  Pacer pacer;
  for (const Verdict verdict : verdicts) {
    const std::size_t own = places_[verdict.row];
    for (const bool goes_later : {false, true}) {
      const std::size_t last = std::min(goes_later ? near.size() - 1 - own : own, options_.reach);
      for (std::size_t gap = 1; gap <= last; ++gap) {
        const std::size_t place = goes_later ? own + gap : own - gap;
        if (keys_[place] != keys_[own]) break;
        near[place].add(verdict.is_find, nearness[gap]);
      }
    }
    pacer.passed(options_.reach);
  }
  const auto share_at = [&](std::size_t place) {
    return near[place].share(0, options_.prior_rows);
  };
  // A row's own verdict is not in its tally.
  Tally foretold;
  for (const Verdict verdict : verdicts)
    foretold.add(verdict.is_find, share_at(places_[verdict.row]));
  weight *= foretold.share(options_.prior_trust, options_.trust_rows);
  for (std::size_t place = 0; place < near.size(); ++place) {
    if (near[place].finds > 0) worths[order_[place]] += weight * share_at(place);
  }
}

}  // namespace outskirts::review
