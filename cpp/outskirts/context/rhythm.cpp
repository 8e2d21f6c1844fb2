#include "outskirts/context/rhythm.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::context {
namespace {

constexpr double kDay = 86'400;
constexpr std::size_t kFolds = 4;  // no factor of 7, so that each weekday comes in every fold
constexpr std::size_t kMostSlots = 96, kMostShifts = 1 << 19, kMostSlotRows = 256;
constexpr double kLeastCycles = 2.9;
// A rhythm must leave at most this share of the error, and a more detailed one this share again.
constexpr double kFirstGain = 0.85, kFurtherGain = 0.93;

double floored_remainder(double value, double period) {
  return std::clamp(value - period * std::floor(value / period), 0.0, period - 1);
}

// Less their mean over one `period` around each, so that a slow change is no part of the shape.
std::vector<Trace> levelled(std::vector<Trace> machines, double period) {
  for (auto& [times, values] : machines) {
    const double low = quantile(values, 0.01), high = quantile(values, 0.99);
    Values sums = {0};
    for (double value : values)
      sums.push_back(sums.back() + std::clamp(value, low, std::max(low, high)));
    for (std::size_t i = 0, begin = 0, end = 1; i < values.size(); ++i) {
      const double start =
          std::max(std::min(times[i] - period / 2, times.back() - period), times.front());
      while (end < times.size() && times[end] < start + period) ++end;
      while (begin + 1 < end && times[begin] < start) ++begin;
      values[i] -= (sums[end] - sums[begin]) / (end - begin);
    }
  }
  return machines;
}

// The mean size of what is left, with the largest few pulled in.
double error_of(const Rhythm& rhythm, const std::vector<Trace>& machines) {
  Values errors;
  for (std::size_t m = 0; m < machines.size(); ++m) {
    const auto& [times, values] = machines[m];
    for (std::size_t i = 0; i < values.size(); ++i) {
      errors.push_back(std::abs(values[i] - rhythm.at(m, times[i])));
    }
  }
  const double most = quantile(errors, 0.98);
  for (double& error : errors) error = std::min(error, most);
  return mean(errors);
}

}  // namespace

std::size_t Rhythm::place_of(std::size_t machine, double local_time) const {
  // Readings on the hour, a little early or late, share a slot.
  const double slot = std::floor(local_time * slots_ / kDay + (slots_ > 1 ? 0.5 : 0.1));
  const double day = std::floor(slot / slots_);
  const std::size_t weekday = floored_remainder(day + 3, 7);  // 1970 began on a Thursday
  const std::size_t kind = day_kinds_ == 7 ? weekday : day_kinds_ == 2 && weekday > 4;
  const std::size_t cell = ((is_shared_ ? 0 : machine) * day_kinds_ + kind) * slots_ +
                           static_cast<std::size_t>(floored_remainder(slot, slots_));
  return cell * kFolds + static_cast<std::size_t>(floored_remainder(day, kFolds));
}

double Rhythm::at(std::size_t machine, double local_time) const {
  if (is_flat() || std::isnan(local_time)) return 0;
  const std::size_t place = place_of(machine, local_time);
  return place < shifts_.size() ? shifts_[place] : 0;
}

void Rhythm::learn(const std::vector<Trace>& machines) {
  std::vector<Values> seen((is_shared_ ? 1 : machines.size()) * day_kinds_ * slots_ * kFolds);
  for (std::size_t m = 0; m < machines.size(); ++m) {
    const auto& [times, values] = machines[m];
    for (std::size_t i = 0; i < values.size(); ++i)
      seen[place_of(m, times[i])].push_back(values[i]);
  }
  shifts_.clear();
  for (std::size_t place = 0; place < seen.size(); ++place) {
    Values others;
    for (std::size_t step = 1; step < kFolds; ++step) {
      const Values& fold = seen[place - place % kFolds + (place + step) % kFolds];
      for (Index i : spread_indices(fold.size(), kMostSlotRows)) others.push_back(fold[i]);
    }
    shifts_.push_back(quantile(std::move(others), 0.5));
  }
}

Rhythm::Rhythm(const std::vector<Trace>& machines, double gap, Context& context) {
  if (!(gap > 0 && gap < 2 * kDay)) return;
  double span = 0;
  for (const auto& [times, values] : machines) {
    if (!times.empty()) span = std::max(span, times.back() - times.front());
  }
  Rhythm trial;
  trial.slots_ = std::clamp<double>(std::round(kDay / gap), 1, kMostSlots);
  for (const double period : {kDay, 7 * kDay}) {
    if (span < kLeastCycles * period) break;
    const std::vector<Trace> level = levelled(machines, period);
    double best = error_of(*this, level);
    for (const std::size_t day_kinds : {1, 2, 7}) {
      for (const bool is_shared : {true, false}) {
        context.poll();
        const std::size_t size = machines.size() * day_kinds * trial.slots_ * kFolds;
        if ((day_kinds > 1) != (period > kDay)) continue;
        if (!is_shared && (machines.size() == 1 || size > kMostShifts)) continue;
        trial.day_kinds_ = day_kinds;
        trial.is_shared_ = is_shared;
        trial.learn(level);
        const double error = error_of(trial, level);
        if (error >= (is_flat() ? kFirstGain : kFurtherGain) * best) continue;
        *this = trial;
        best = error;
      }
    }
  }
}

void Rhythm::restore() const {
  require(slots_ > 0 && slots_ <= kMostSlots && day_kinds_ <= 7, "A rhythm's sizes are wrong.");
  require_finite(shifts_, "A rhythm's shift");
}

}  // namespace outskirts::context
