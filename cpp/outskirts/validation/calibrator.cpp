#include "outskirts/validation/calibrator.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/search.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::validation {
namespace {

// Scores this close, relatively, are equal: a training row may be scored by another route than a
// new copy of it.
constexpr double kRounding = 1e-12;
// Enough for a rate of one in a million, and it bounds the sorting and the model's size.
constexpr std::size_t kMostRows = 2'000'000;
// Ranking the window costs more than learning one row, so it waits until this share of it is new.
constexpr double kStaleShare = 0.01;
// So many rows with no alarm at this rate show that the window's high scores are of the past.
// Chance does that once in several hundred thousand rows.
constexpr std::size_t kCalmRows = 800;
constexpr double kCalmRate = 0.01;
// Pooled scores are thinned, for a small model, so that no p-value grows by more than this factor.
constexpr double kCoarseness = 1.001;

// The tail speaks where the count, with the new row, is down to this. The highest training row
// would otherwise always count against itself.
constexpr double kTailRows = 2;
constexpr double kGrossPart = 0.4;

double widened(double score) { return score + kRounding * std::abs(score); }

Values sorted_and_widened(ValueSpan scores) {
  Values sorted;
  for (Index i : ascending_order(scores)) sorted.push_back(widened(scores[i]));
  return sorted;
}

void append_to_window(Values& window, ValueSpan latest) {
  latest = latest.last(std::min(latest.size(), Calibrator::kWindow));
  const std::size_t kept = std::min(window.size(), Calibrator::kWindow - latest.size());
  window.erase(window.begin(), window.end() - kept);
  window.insert(window.end(), latest.begin(), latest.end());
}

}  // namespace

Calibrator::Calibrator(ValueSpan scores, ValueSpan weights, bool follows) {
  require(!scores.empty() && scores.size() <= kMaxRows, "Calibration takes at least one score.");
  require(weights.empty() || weights.size() == scores.size(), "Give one weight per score.");
  require_weights(weights);
  if (follows) append_to_window(recent_, scores);
  const Indices sample = Random(0).sample(scores.size(), kMostRows);
  const auto sampled = [&](ValueSpan values) {
    return column_values({values.data(), values.size(), 1}, 0, sample);
  };
  rank(sampled(scores), weights.empty() ? Values(sample.size(), 1.0) : sampled(weights));
}

void Calibrator::rank(const Values& scores, const Values& weights) {
  const Indices order = ascending_order(scores);
  scores_ = gather(scores, order);
  std::ranges::transform(scores_, scores_.begin(), widened);
  count(gather(weights, order));
}

void Calibrator::count(ValueSpan weights) {
  p_values_.assign(scores_.size() + 1, 1.0);
  double at_least = 0;
  for (std::size_t i = scores_.size(); i-- > 0;) p_values_[i] += at_least += weights[i];
  for (double& p_value : p_values_) p_value /= 1 + at_least;
  tail_ = Tail(scores_, weights);
}

void Calibrator::restore() const {
  require(!scores_.empty() && p_values_.size() == scores_.size() + 1,
          "The calibrator's sizes disagree.");
  require(std::ranges::all_of(p_values_, [](double p) { return p > 0 && p <= 1; }),
          "The calibrator holds an impossible p-value.");
}

void Calibrator::turn_into_p_values(std::span<double> scores) const {
  Pacer pacer;
  for_each_place(
      scores_, scores.size(), [&](double own, std::size_t i) { return !(own >= scores[i]); },
      [&](std::size_t i, std::size_t passed) {
        const double counted = p_values_[passed];
        const bool is_in_tail = counted <= kTailRows * p_values_.back() * (1 + kRounding);
        scores[i] = is_in_tail ? std::min(counted, tail_.chance(scores[i])) : counted;
        pacer.passed(16);
      });
}

double Calibrator::p_value(double score) const {
  turn_into_p_values({&score, 1});
  return score;
}

Values Calibrator::p_values(ValueSpan scores) const {
  Values found(scores.begin(), scores.end());
  turn_into_p_values(found);
  return found;
}

// Counting the scores that a score passes, the fewest that give such a p-value without the tail.
std::size_t Calibrator::first_at_most(double rate) const {
  const auto is_normal = [rate](double p) { return p > rate * (1 + kRounding); };
  return std::ranges::partition_point(p_values_, is_normal) - p_values_.begin();
}

double Calibrator::threshold(double rate) const {
  const auto passing = [&](std::size_t count) {
    return scores_[std::max<std::size_t>(count, 1) - 1];
  };
  const std::size_t counted = first_at_most(rate);
  const std::size_t tail_start = first_at_most(kTailRows * p_values_.back());
  if (counted <= tail_start) return passing(counted);
  const double by_tail = std::max(tail_.score_at(rate), passing(tail_start));
  if (counted <= scores_.size()) return std::min(by_tail, passing(counted));
  return std::isfinite(by_tail) ? by_tail : scores_.back();
}

Calibrator Calibrator::beside_gross(double left) const {
  require_weights({&left, 1});
  Values weights(scores_.size());
  for (std::size_t i = weights.size(); i-- > 0;) {
    const double more = std::min(weight(i) * kGrossPart / (1 - kGrossPart), left);
    weights[i] = weight(i) + more;
    left -= more;
  }
  Calibrator next = *this;
  next.count(weights);
  return next;
}

Calibrator Calibrator::bounded(ValueSpan gross) const {
  require_finite(gross, "The scores");
  Calibrator next = *this;
  // A method may be blind to a few of them.
  const double end = quantile({gross.begin(), gross.end()}, 0.25);
  if (!gross.empty()) next.tail_.end_at(std::max(end, scores_.back()));
  return next;
}

Indices Calibrator::discoveries(ValueSpan scores, double rate) const {
  const Values found = p_values(scores);
  const Values ranked = gather(found, ascending_order(found));
  std::size_t picked = ranked.size();
  while (picked > 0 && ranked[picked - 1] > rate * picked / ranked.size()) --picked;
  const double limit = picked > 0 ? ranked[picked - 1] : -1;
  return indices_where(found.size(), [&](Index row) { return found[row] <= limit; });
}

double Calibrator::weight(std::size_t rank) const {
  return (p_values_[rank] - p_values_[rank + 1]) / p_values_.back();
}

// Rows that are probably missed outliers weigh less. A new row weighs as its nearest peers do.
double Calibrator::weight_near(double score) const {
  const std::size_t above = std::ranges::upper_bound(scores_, score) - scores_.begin();
  if (above == 0 || above == scores_.size()) return weight(above - (above > 0));
  const double along = (score - scores_[above - 1]) / (scores_[above] - scores_[above - 1]);
  return std::lerp(weight(above - 1), weight(above), along);
}

Calibrator Calibrator::pooled(ValueSpan unseen) const {
  Values scores = scores_, weights;
  for (std::size_t i = 0; i < scores_.size(); ++i) weights.push_back(weight(i));
  Pacer pacer;
  for (double score : unseen) {
    scores.push_back(score);
    weights.push_back(weight_near(score));
    pacer.passed(16);
  }
  Calibrator wider = *this;
  wider.rank(scores, weights);
  wider.thin();
  return wider;
}

// A run of nearly equal p-values becomes one step, which takes the largest of them.
void Calibrator::thin() {
  Values scores, p_values;
  for (std::size_t i = 0; i < scores_.size(); ++i) {
    if (p_values.empty() || p_values_[i] * kCoarseness < p_values.back()) {
      p_values.push_back(p_values_[i]);
      scores.emplace_back();
    }
    scores.back() = scores_[i];
  }
  p_values.push_back(p_values_.back());
  scores_ = std::move(scores);
  p_values_ = std::move(p_values);
}

Calibrator Calibrator::following(ValueSpan latest) const {
  Calibrator next = *this;
  append_to_window(next.pending_, latest);
  if (next.pending_.empty() || next.pending_.size() < kStaleShare * recent_.size()) return next;
  append_to_window(next.recent_, next.pending_);
  if (next.recent_.size() > kCalmRows && next.pending_.size() <= kCalmRows) {
    const auto calm = next.recent_.end() - kCalmRows;
    if (widened(*std::max_element(calm, next.recent_.end())) < threshold(kCalmRate)) {
      next.recent_.erase(next.recent_.begin(), calm);
    }
  }
  // The scores that stay in the window are in order already, so the new ones are merged in.
  const std::size_t staying = next.recent_.size() - next.pending_.size();
  const Values leaving = sorted_and_widened(ValueSpan(recent_).first(recent_.size() - staying));
  Values kept;
  std::ranges::set_difference(scores_, leaving, std::back_inserter(kept));
  // Before the first update, the ranked scores need not be the window's.
  if (scores_.size() != recent_.size() || kept.size() != staying) {
    kept = sorted_and_widened(ValueSpan(recent_).last(staying));
  }
  const std::size_t count = next.recent_.size();
  next.scores_.resize(count);
  std::ranges::merge(kept, sorted_and_widened(std::exchange(next.pending_, {})),
                     next.scores_.begin());
  next.count(Values(count, 1.0));
  return next;
}

}  // namespace outskirts::validation
