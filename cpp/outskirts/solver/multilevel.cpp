#include "outskirts/solver/multilevel.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/random.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::solver {

DualProblem coarsen(const DualProblem& problem, std::size_t step) {
  constexpr std::size_t kFewestOfAKind = 16;
  std::array<Indices, 4 * kGroups> kinds;
  for (Index i = 0; i < problem.variables.size(); ++i) {
    const Variable& variable = problem.variables[i];
    kinds[4 * variable.group + 2 * (variable.lower < 0) + (variable.upper > 0)].push_back(i);
  }
  DualProblem coarse{problem.rows, problem.kernel, {}, problem.totals};
  Random random(0);
  for (const Indices& members : kinds) {
    const Indices kept = gather(
        members, random.sample(members.size(), std::max(members.size() / step, kFewestOfAKind)));
    const auto widening = [&](double Variable::* bound) {
      double all = 0, part = 0;
      for (Index i : members) all += problem.variables[i].*bound;
      for (Index i : kept) part += problem.variables[i].*bound;
      return part == 0 ? 0 : all / part;
    };
    const double lower = widening(&Variable::lower), upper = widening(&Variable::upper);
    for (Index i : kept) {
      Variable& variable = coarse.variables.emplace_back(problem.variables[i]);
      variable.lower *= lower;
      variable.upper *= upper;
    }
  }
  return coarse;
}

Masses least_masses(const DualProblem& problem) {
  Masses masses;
  for (std::size_t group = 0; group < kGroups; ++group) {
    (problem.totals[group] > 0 ? masses.positive : masses.negative)[group] =
        std::abs(problem.totals[group]);
  }
  return masses;
}

Masses masses_of(const DualProblem& problem, ValueSpan coefficients) {
  Masses masses;
  for (std::size_t i = 0; i < coefficients.size(); ++i) {
    masses.negative[problem.variables[i].group] += std::max(-coefficients[i], 0.0);
  }
  for (std::size_t group = 0; group < kGroups; ++group) {
    masses.positive[group] = std::max(problem.totals[group] + masses.negative[group], 0.0);
  }
  return masses;
}

Values fill_boxes(const DualProblem& problem, ValueSpan estimated_gradient, Masses masses) {
  const Indices order = ascending_order(estimated_gradient);
  const auto take = [](double& left, double room) {
    // What rounding leaves over, or leaves short, must not make a variable look free.
    const double taken = left > room * (1 - 1e-10) ? room : left;
    left = left - taken > 1e-10 * taken ? left - taken : 0;
    return taken;
  };
  Values coefficients(order.size());
  Pacer pacer;
  for (std::size_t rank = 0; rank < order.size(); ++rank, pacer.passed()) {
    const Index low = order[rank], high = order[order.size() - 1 - rank];
    const Variable &riser = problem.variables[low], &faller = problem.variables[high];
    coefficients[low] += take(masses.positive[riser.group], riser.upper);
    coefficients[high] -= take(masses.negative[faller.group], -faller.lower);
  }
  return coefficients;
}

}  // namespace outskirts::solver
