#include "outskirts/solver/block_smo.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "outskirts/pairwise/kernel_panels.hpp"
#include "outskirts/solver/working_set.hpp"

namespace outskirts::solver {
namespace {

constexpr float kBarrier = std::numeric_limits<float>::infinity();
constexpr Index kEmptySlot = pairwise::kPadding;

}  // namespace

template <class Real>
void BlockSmo<Real>::load(IndexSpan block, const Iterate& point, Context& context) {
  slots_.clear();
  Indices rows;
  for (std::size_t group = 0; group < kGroups; ++group) {
    for (Index i : block) {
      if (problem_.variables[i].group != group) continue;
      slots_.push_back(i);
      rows.push_back(problem_.variables[i].row);
    }
    group_starts_[group + 1] = round_up(slots_.size(), simd::kPanelRows);
    slots_.resize(group_starts_[group + 1], kEmptySlot);
    rows.resize(slots_.size(), kEmptySlot);
  }
  const std::size_t count = slots_.size();
  kernel_.clear();
  // Growing by steps would touch fresh pages each time.
  if (kernel_.capacity() < count * count) kernel_.reserve(4 * count * count);
  kernel_.resize(count * count);
  pairwise::KernelPanels(problem_.kernel, rows_, rows).values(rows_, rows, kernel_.data(), context);

  const Survey state = survey(problem_, point, block);
  for (std::size_t group = 0; group < kGroups; ++group) {
    const double level = state.brackets[group].lowest_riser;
    levels_[group] = std::isfinite(level) ? level : 0;
  }
  values_.assign(count, 0);
  for (auto* array : {&gradient_, &diagonal_}) array->assign(count, 0);
  for (auto* array : {&rise_barrier_, &fall_barrier_}) array->assign(count, kBarrier);
  for (std::size_t slot = 0; slot < count; ++slot) {
    if (slots_[slot] == kEmptySlot) continue;
    set_value(slot, point.coefficients[slots_[slot]]);
    gradient_[slot] =
        point.gradient[slots_[slot]] - levels_[problem_.variables[slots_[slot]].group];
    diagonal_[slot] = kernel_row(slot)[slot];
  }
}

template <class Real>
void BlockSmo<Real>::set_value(std::size_t slot, double value) {
  const Variable& variable = problem_.variables[slots_[slot]];
  // Rounding must not leave a variable a hair inside its box, where it would count as free.
  const double hair = 1e-13 * std::max(std::abs(value), std::abs(values_[slot]));
  if (value >= variable.upper - hair) value = variable.upper;
  if (value <= variable.lower + hair) value = variable.lower;
  values_[slot] = value;
  rise_barrier_[slot] = value < variable.upper ? 0 : kBarrier;
  fall_barrier_[slot] = value > variable.lower ? 0 : kBarrier;
}

template <class Real>
simd::SmoRun<Real> BlockSmo<Real>::run_of(std::size_t group) {
  const std::size_t start = group_starts_[group];
  return {gradient_.data() + start, rise_barrier_.data() + start, fall_barrier_.data() + start,
          diagonal_.data() + start, group_starts_[group + 1] - start};
}

template <class Real>
std::size_t BlockSmo<Real>::solve(IndexSpan block, double tolerance, std::size_t max_steps,
                                  Iterate& point, Context& context) {
  load(block, point, context);
  const simd::KernelsIn<Real>& kernels = simd::kernels_in<Real>();
  const Real *rise_row = diagonal_.data(), *fall_row = rise_row;
  double step = 0;
  std::size_t steps = 0;
  for (;; ++steps) {
    if (steps % 1024 == 1023) context.poll();
    std::size_t group = 0, riser = 0;
    double violation = 0;
    for (std::size_t g = 0; g < kGroups; ++g) {
      const std::size_t start = group_starts_[g];
      if (start == group_starts_[g + 1]) continue;
      const simd::SmoScan scan =
          kernels.smo_update(run_of(g), step, rise_row + start, fall_row + start);
      if (!(scan.highest - scan.lowest > violation)) continue;
      violation = scan.highest - scan.lowest;
      riser = start + scan.riser;
      group = g;
    }
    if (violation <= tolerance || steps >= max_steps) break;

    // Equal rows have no curvature between them.
    const Real least_curvature =
        45 * std::numeric_limits<Real>::epsilon() * (diagonal_[riser] + violation);
    const std::size_t start = group_starts_[group];
    rise_row = kernel_row(riser);
    const std::size_t faller = start + kernels.smo_partner(run_of(group), riser - start,
                                                           rise_row + start, least_curvature);
    if (fall_barrier_[faller] != 0 || faller == riser) break;  // the gains underflowed
    fall_row = kernel_row(faller);
    const double curvature =
        std::max(diagonal_[riser] + diagonal_[faller] - 2 * rise_row[faller], least_curvature);
    step = std::min({(gradient_[faller] - gradient_[riser]) / curvature,
                     problem_.variables[slots_[riser]].upper - values_[riser],
                     values_[faller] - problem_.variables[slots_[faller]].lower});
    set_value(riser, values_[riser] + step);
    set_value(faller, values_[faller] - step);
  }
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
    if (slots_[slot] == kEmptySlot) continue;
    point.coefficients[slots_[slot]] = values_[slot];
    point.gradient[slots_[slot]] =
        gradient_[slot] + levels_[problem_.variables[slots_[slot]].group];
  }
  return steps;
}

template class BlockSmo<double>;
template class BlockSmo<float>;

}  // namespace outskirts::solver
