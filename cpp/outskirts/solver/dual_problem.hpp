// The quadratic programme behind every SVDD variant and the support vector classifier:
//
//   minimise ½ bᵀKb + linearᵀb,   lower ≤ b ≤ upper,   each group's b sums to its total.
#pragma once

#include <array>
#include <cstdint>

#include "outskirts/pairwise/kernel.hpp"

namespace outskirts::solver {

inline constexpr std::size_t kGroups = 2;

struct Variable {
  Index row;  // several variables may share one
  std::uint32_t group;
  double lower;  // at most 0
  double upper;  // at least 0
  double linear;
};

struct DualProblem {
  const pairwise::Embedded& rows;
  pairwise::Kernel kernel;
  std::vector<Variable> variables;
  std::array<double, kGroups> totals;

  Indices rows_of(IndexSpan picks) const {
    Indices found(picks.size());
    for (std::size_t i = 0; i < picks.size(); ++i) found[i] = variables[picks[i]].row;
    return found;
  }
};

// A feasible point, with the gradient Kb + linear.
struct Iterate {
  Values coefficients;
  Values gradient;
};

}  // namespace outskirts::solver
