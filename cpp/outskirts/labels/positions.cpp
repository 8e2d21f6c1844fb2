#include "outskirts/labels/positions.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/statistics.hpp"

namespace outskirts::labels {
namespace {

// A gap is measured against the scores over this stretch of positions below it.
constexpr double kStretch = 1.5;
constexpr double kWidestGap = 3, kMostGaps = 6;

}  // namespace

Positions positions_of(ValueSpan scores, ValueSpan weights, const AuditOptions& options) {
  const Indices order = ascending_order(scores);
  const double total = sum(weights);
  Positions found{Values(scores.size()), Values(scores.size())};
  Values levels, places;  // of the distinct scores so far, without the gaps
  double below = 0, gaps = 0;
  Pacer pacer;
  for (std::size_t begin = 0, end = 0, far = 0; begin < order.size(); begin = end) {
    const double level = scores[order[begin]];
    double tied = 0;
    for (; end < order.size() && scores[order[end]] == level; ++end) tied += weights[order[end]];
    const double rank = std::clamp(below + tied / 2, 0.25, total - 0.25) / total;
    const double place = logit(rank);
    if (!levels.empty() && place > 0 && tied > 0) {
      while (far + 1 < places.size() && places[far + 1] < places.back() - kStretch) ++far;
      if (const double rise = levels.back() - levels[far]; rise > 0) {
        const double gap = (level - levels.back()) / rise * (places.back() - places[far]);
        const double excess = gap - options.gap_steps * (place - places.back());
        if (excess > 0) gaps += std::min(options.gap_factor * std::asinh(excess), kWidestGap);
      }
    }
    if (tied > 0) {
      levels.push_back(level);
      places.push_back(place);
    }
    below += tied;
    for (std::size_t i = begin; i < end; ++i, pacer.passed(8)) {
      found.ranks[order[i]] = rank;
      found.places[order[i]] = place + std::min(gaps, kMostGaps);
    }
  }
  return found;
}

Knots::Knots(double highest) : size_(2 + std::max(highest - kLowest, 0.0) / kStep) {}

std::pair<std::size_t, double> Knots::locate(double position) const {
  const double steps = std::clamp((position - kLowest) / kStep, 0.0, size_ - 1.0);
  const std::size_t knot = std::min<std::size_t>(steps, size_ - 2);
  return {knot, steps - knot};
}

void Knots::add(double position, double weight, Values& counts) const {
  const auto [knot, part] = locate(position);
  counts[knot] += weight * (1 - part);
  counts[knot + 1] += weight * part;
}

double Knots::interpolate(double position, const Values& values) const {
  const auto [knot, part] = locate(position);
  return std::lerp(values[knot], values[knot + 1], part);
}

}  // namespace outskirts::labels
