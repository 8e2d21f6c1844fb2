#include "outskirts/validation/tail.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::validation {
namespace {

// The tail holds this many times the square root of the rows, within these limits.
constexpr double kRootFactor = 1.5, kMostShare = 0.4, kMostRows = 200;
// Bends in mean excesses, from an exponential tail to a very heavy one, with their prior weights.
constexpr std::pair<double, double> kShapes[] = {{1000, 8}, {8, 2}, {3, 1}, {1, 0.4}, {0.3, 0.1}};
constexpr double kLeastChance = 1e-300, kChancePastEnd = 0.001;

}  // namespace

Tail::Tail(ValueSpan scores, ValueSpan weights) {
  const double total = sum(weights);
  const double wanted = std::min({kRootFactor * std::sqrt(total), kMostShare * total, kMostRows});
  std::size_t first = scores.size();
  for (double above = 0; first > 1 && above < wanted;) above += weights[--first];
  // Equal scores are all in the tail, unless they reach down to the lowest.
  if (first == scores.size()) return;
  const auto [tied, higher] = std::ranges::equal_range(scores, scores[first]);
  first = (tied == scores.begin() ? higher : tied) - scores.begin();
  const double start = scores[first - 1];
  double above = 0, excess = 0;
  for (std::size_t i = first; i < scores.size(); ++i) {
    above += weights[i];
    excess += weights[i] * (scores[i] - start);
  }
  if (!(excess > 1e-280 * above && excess < 1e280 * above)) return;

  start_ = start;
  share_ = (1 + above) / (1 + total);
  count_ = std::min(above, wanted);
  for (const auto& [factor, prior] : kShapes) {
    const double bend = bends_.emplace_back(factor * excess / above);
    double& logs = sums_.emplace_back();
    for (std::size_t i = first; i < scores.size(); ++i) {
      logs += weights[i] * std::log1p((scores[i] - start) / bend) * count_ / above;
    }
    weights_.push_back(std::log(prior) - count_ * std::log(factor * logs) - logs);
  }
  const double best = std::ranges::max(weights_);
  for (double& weight : weights_) weight = std::exp(weight - best);
  const double whole = sum(weights_);
  for (double& weight : weights_) weight /= whole;
}

void Tail::restore() const {
  require(sums_.size() == bends_.size() && weights_.size() == bends_.size(),
          "The tail's sizes disagree.");
}

double Tail::chance(double score) const {
  const double most = score > end_ ? kChancePastEnd : 1;
  if (bends_.empty() || !(score > start_)) return most;
  double beyond = 0;
  for (std::size_t i = 0; i < bends_.size(); ++i) {
    const double excess = std::log1p((score - start_) / bends_[i]);
    beyond += weights_[i] * std::pow(1 + excess / sums_[i], -count_);
  }
  return std::min(std::max(kLeastChance, share_ * beyond), most);
}

// By bisection between the lowest and the highest of the ratios' own answers.
double Tail::score_at(double rate) const {
  const double end = rate >= kChancePastEnd ? end_ : INFINITY;
  if (bends_.empty()) return end;
  if (rate >= share_) return start_;
  const double stretch = std::expm1(std::log(share_ / rate) / count_);
  double low = INFINITY, high = 0;
  for (std::size_t i = 0; i < bends_.size(); ++i) {
    const double excess = std::min(bends_[i] * std::expm1(sums_[i] * stretch), 1e300);
    low = std::min(low, excess);
    high = std::max(high, excess);
  }
  if (end < start_ + low) return end;
  for (int step = 0; step < 60 && high > low * (1 + 1e-12); ++step) {
    const double middle = std::sqrt(low) * std::sqrt(high);
    (chance(start_ + middle) > rate ? low : high) = middle;
  }
  return std::min(start_ + high, end);
}

}  // namespace outskirts::validation
