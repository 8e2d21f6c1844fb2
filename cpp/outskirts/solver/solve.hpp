// The dual solver. Memory is linear in the variables, plus one block of at most 800² values.
//
// A coarse problem, solved recursively, says which variables are near the boundary. Only these
// active ones are optimised, block by block; the others' gradients are computed once at the end,
// and any that then violate the optimality conditions start another round.
#pragma once

#include "outskirts/solver/dual_problem.hpp"
#include "outskirts/solver/working_set.hpp"

namespace outskirts::solver {

struct SolverOptions {
  // The largest violation left in the gradient.
  double tolerance = 1e-5;
  // Measures the tolerance in units of the problem: the typical squared distance between rows in
  // feature space, lowered where a narrow RBF kernel makes Kb much smaller than that. Neither
  // depends on the boxes' scale.
  bool relative = true;
  std::size_t max_steps = 0;  // 0: ten million, or 100 per variable if that is more
};

enum class StopReason { kConverged, kStepLimit, kStalled };

struct SolverSummary {
  StopReason stop_reason = StopReason::kConverged;
  std::size_t steps = 0;
  double kernel_evaluations = 0;
};

struct Solution {
  Iterate point;
  Survey survey;
  SolverSummary summary;
};

Solution solve(const DualProblem& problem, const SolverOptions& options, Context& context);

}  // namespace outskirts::solver
