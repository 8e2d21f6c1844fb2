#include "outskirts/solver/working_set.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace outskirts::solver {

double Survey::violation() const {
  double worst = 0;
  for (const Bracket& bracket : brackets) {
    worst = std::max(worst, bracket.highest_faller - bracket.lowest_riser);
  }
  return worst;
}

Survey survey(const DualProblem& problem, const Iterate& point, IndexSpan among) {
  Pacer().passed(among.size());
  Survey found;
  double mass = 0;
  for (Index i : among) {
    const Variable& variable = problem.variables[i];
    const double value = point.coefficients[i], gradient = point.gradient[i];
    const bool may_rise = value < variable.upper;
    const bool may_fall = value > variable.lower;
    Bracket& bracket = found.brackets[variable.group];
    if (may_rise & (gradient < bracket.lowest_riser)) bracket.lowest_riser = gradient;
    if (may_fall & (gradient > bracket.highest_faller)) bracket.highest_faller = gradient;
    found.free += may_rise & may_fall;
    found.nonzero += value != 0;
    found.typical_product += std::abs(value * (gradient - variable.linear));
    mass += std::abs(value);
  }
  if (mass > 0) found.typical_product /= mass;
  return found;
}

Indices select_working_set(const DualProblem& problem, const Iterate& point, IndexSpan among,
                           std::size_t count) {
  if (among.size() <= count) return {among.begin(), among.end()};
  using Queue = std::vector<std::pair<double, Index>>;
  std::array<Queue, 2 * kGroups> queues;
  for (Index place = 0; place < among.size(); ++place) {
    const Variable& variable = problem.variables[among[place]];
    const double value = point.coefficients[among[place]], gradient = point.gradient[among[place]];
    if (value < variable.upper) queues[2 * variable.group].emplace_back(gradient, place);
    if (value > variable.lower) queues[2 * variable.group + 1].emplace_back(-gradient, place);
  }
  // Short queues go first, and leave what they cannot use to the others.
  std::stable_sort(queues.begin(), queues.end(),
                   [](const Queue& a, const Queue& b) { return a.size() < b.size(); });
  std::vector<char> chosen(among.size());
  for (std::size_t i = 0; i < queues.size(); ++i) {
    Queue& queue = queues[i];
    const std::size_t taken = std::min(queue.size(), count / (queues.size() - i));
    std::nth_element(queue.begin(), queue.begin() + taken, queue.end(),
                     [](const auto& a, const auto& b) { return a.first < b.first; });
    for (std::size_t rank = 0; rank < taken; ++rank) {
      count -= !std::exchange(chosen[queue[rank].second], true);
    }
  }
  Indices picks;
  for (std::size_t place = 0; place < among.size(); ++place) {
    if (chosen[place]) picks.push_back(among[place]);
  }
  return picks;
}

}  // namespace outskirts::solver
