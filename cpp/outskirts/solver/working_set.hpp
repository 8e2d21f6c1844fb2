// How far a point is from the optimum, and which variables to work on next.
//
// At the optimum, no variable that may rise has a lower gradient than one of its group that may
// fall.
#pragma once

#include <limits>

#include "outskirts/solver/dual_problem.hpp"

namespace outskirts::solver {

// The interval that the group's multiplier must lie in; it is empty until the optimum is reached.
struct Bracket {
  double lowest_riser = std::numeric_limits<double>::infinity();
  double highest_faller = -std::numeric_limits<double>::infinity();
};

struct Survey {
  std::array<Bracket, kGroups> brackets;
  std::size_t free = 0;  // variables strictly inside their box
  std::size_t nonzero = 0;
  double typical_product = 0;  // the mean size of (Kb)_i, weighted by |b_i|

  double violation() const;
};

Survey survey(const DualProblem& problem, const Iterate& point, IndexSpan among);

// About `count` variables, ascending: the keenest to rise and to fall in each group.
Indices select_working_set(const DualProblem& problem, const Iterate& point, IndexSpan among,
                           std::size_t count);

// Both are ascending.
Indices without(IndexSpan all, IndexSpan part);

}  // namespace outskirts::solver
