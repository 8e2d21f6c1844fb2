// Starting points: a smaller problem of the same shape, and what its solution suggests.
#pragma once

#include "outskirts/solver/dual_problem.hpp"

namespace outskirts::solver {

// One variable in `step`, with boxes widened so that each kind of variable keeps its capacity.
DualProblem coarsen(const DualProblem& problem, std::size_t step);

// How much of each group's total comes from positive and from negative coefficients.
struct Masses {
  std::array<double, kGroups> positive{}, negative{};
};

Masses least_masses(const DualProblem& problem);
Masses masses_of(const DualProblem& problem, ValueSpan coefficients);

// Fills the variables of lowest estimated gradient upwards, and those of highest downwards.
Values fill_boxes(const DualProblem& problem, ValueSpan estimated_gradient, Masses masses);

}  // namespace outskirts::solver
