// SMO with second-order pair selection (Fan, Chen and Lin, 2005) on a block of variables whose
// kernel matrix is held in memory. The other variables stay fixed.
#pragma once

#include "outskirts/base/aligned.hpp"
#include "outskirts/simd/kernels.hpp"
#include "outskirts/solver/dual_problem.hpp"

namespace outskirts::solver {

template <class Real>
class BlockSmo {
 public:
  BlockSmo(const DualProblem& problem, const pairwise::EmbeddedIn<Real>& rows)
      : problem_(problem), rows_(rows) {}

  // Takes up to `max_steps` steps, until the block's violation is within `tolerance`, and
  // returns how many. Updates the block's coefficients and gradients only.
  std::size_t solve(IndexSpan block, double tolerance, std::size_t max_steps, Iterate& point,
                    Context& context);

 private:
  void load(IndexSpan block, const Iterate& point, Context& context);
  void set_value(std::size_t slot, double value);
  simd::SmoRun<Real> run_of(std::size_t group);
  const Real* kernel_row(std::size_t slot) const { return &kernel_[slot * slots_.size()]; }

  const DualProblem& problem_;
  const pairwise::EmbeddedIn<Real>& rows_;
  // The variable in each slot. Each group's slots are padded to whole panels.
  Indices slots_;
  std::array<std::size_t, kGroups + 1> group_starts_{};
  // Gradients are held less their group's level, which keeps small differences precise.
  std::array<double, kGroups> levels_{};
  Values values_;
  AlignedVector<Real> kernel_, gradient_, rise_barrier_, fall_barrier_, diagonal_;
};

}  // namespace outskirts::solver
