#include "outskirts/solver/working_set.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/aligned.hpp"
#include "outskirts/base/selection.hpp"

namespace outskirts::solver {
namespace {

// The variables that may move one way. The lower the key, the keener.
struct Queue {
  void make_room(std::size_t most) {
    keys.resize(most);
    places.resize(most);
  }

  void add_if(bool belongs, double key, Index place) {
    keys[size] = key;
    places[size] = place;
    size += belongs;
  }

  // Marks the `count` keenest, and returns how many had no mark yet.
  std::size_t choose(std::size_t count, std::vector<std::uint8_t>& chosen) const {
    if (count == 0) return 0;
    Values shuffled(keys.begin(), keys.begin() + size);
    const double last = nth_lowest(shuffled, count - 1);
    std::size_t ties = std::count(shuffled.begin(), shuffled.begin() + count, last), fresh = 0;
    for (std::size_t i = 0; i < size; ++i) {
      const bool takes_tie = (keys[i] == last) & (ties > 0), is_keen = (keys[i] < last) | takes_tie;
      ties -= takes_tie;
      fresh += is_keen & !chosen[places[i]];
      chosen[places[i]] |= is_keen;
    }
    return fresh;
  }

  AlignedVector<double> keys;
  AlignedVector<Index> places;
  std::size_t size = 0;
};

}  // namespace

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
  std::array<Queue, 2 * kGroups> queues;
  for (Queue& queue : queues) queue.make_room(among.size());
  for (Index place = 0; place < among.size(); ++place) {
    const Variable& variable = problem.variables[among[place]];
    const double value = point.coefficients[among[place]], gradient = point.gradient[among[place]];
    queues[2 * variable.group].add_if(value < variable.upper, gradient, place);
    queues[2 * variable.group + 1].add_if(value > variable.lower, -gradient, place);
  }
  // Short queues go first, and leave what they cannot use to the others.
  std::ranges::stable_sort(queues, {}, &Queue::size);
  std::vector<std::uint8_t> chosen(among.size());
  for (std::size_t i = 0; i < queues.size(); ++i) {
    count -= queues[i].choose(std::min(queues[i].size, count / (queues.size() - i)), chosen);
  }
  Indices picks(among.size());
  std::size_t picked = 0;
  for (std::size_t place = 0; place < among.size(); picked += chosen[place++]) {
    picks[picked] = among[place];
  }
  picks.resize(picked);
  return picks;
}

Indices without(IndexSpan all, IndexSpan part) {
  Indices rest(all.size() - part.size());
  std::ranges::set_difference(all, part, rest.begin());
  return rest;
}

}  // namespace outskirts::solver
