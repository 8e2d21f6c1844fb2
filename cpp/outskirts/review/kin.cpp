#include "outskirts/review/kin.hpp"

#include <algorithm>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::review {

Kin::Kin(ValueSpan keys, ValueSpan times, const Verdicts& labels, const KinOptions& options)
    : options_(options),
      places_(keys.size()),
      keys_(keys.begin(), keys.end()),
      labels_(keys.size()),
      near_labels_(keys.size()) {
  require(times.empty() || times.size() == keys.size(), "Give one time per row, or none.");
  const Indices by_time = times.empty() ? all_indices(keys.size()) : ascending_order(times);
  order_ = gather(by_time, ascending_order(gather(keys_, by_time)));
  keys_ = gather(keys_, order_);
  for (Index place = 0; place < order_.size(); ++place) places_[order_[place]] = place;
  for (std::size_t gap = 0; gap <= options_.reach; ++gap) {
    nearness_.push_back(1 / (1 + square(gap / options_.half_gap)));
  }
  Pacer pacer;
  for (const Verdict label : labels) {
    labels_[places_[label.row]] = label.is_find;
    spread(label, 1, near_labels_);
    pacer.passed(options_.reach);
  }
}

void Kin::spread(Verdict verdict, double sign, std::vector<Tally>& near) const {
  const std::size_t own = places_[verdict.row];
  for (const bool goes_later : {false, true}) {
    const std::size_t last = std::min(goes_later ? near.size() - 1 - own : own, options_.reach);
    for (std::size_t gap = 1; gap <= last; ++gap) {
      const std::size_t place = goes_later ? own + gap : own - gap;
      if (keys_[place] != keys_[own]) break;
      near[place].add(verdict.is_find, sign * nearness_[gap]);
    }
  }
}

void Kin::add_evidence(const Verdicts& verdicts, double weight, Values& worths) const {
  std::vector<Tally> near = near_labels_;
  std::vector<std::optional<bool>> known = labels_;
  for (const Verdict verdict : verdicts) {
    std::optional<bool>& own = known[places_[verdict.row]];
    if (own) spread({verdict.row, *own}, -1, near);
    spread(verdict, 1, near);
    own = verdict.is_find;
  }
  const auto share_at = [&](std::size_t place) {
    return near[place].share(0, options_.prior_rows);
  };
  const Indices reached =
      indices_where(near.size(), [&](Index place) { return near[place].finds > 0; });
  // A row's own verdict is not in its tally.
  Tally foretold;
  for (Index place : reached) {
    if (known[place]) foretold.add(*known[place], share_at(place));
  }
  weight *= foretold.share(options_.prior_trust, options_.trust_rows);
  for (Index place : reached) worths[order_[place]] += weight * share_at(place);
}

}  // namespace outskirts::review
