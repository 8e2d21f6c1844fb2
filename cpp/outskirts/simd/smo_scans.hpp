// The two scans of an SMO step. For kernels.cpp only.
#pragma once

#include "outskirts/simd/kernels.hpp"
#include "outskirts/simd/vectors.hpp"

namespace outskirts::simd {
namespace {

// Running extremes are kept in several chains, so that none waits for its own last result.
constexpr std::size_t kScanChains = kVectorBytes == 64 ? 4 : 2;

SmoScan smo_update(const SmoRun& shared, double step, const double* rise_row,
                   const double* fall_row) {
  const SmoRun run = shared;
  Doubles lowest[kScanChains], highest[kScanChains], risers[kScanChains];
  for (std::size_t chain = 0; chain < kScanChains; ++chain) {
    lowest[chain] = splat(kInfinity);
    highest[chain] = splat(-kInfinity);
    risers[chain] = Doubles{};
  }
  Doubles here = lane_numbers();
  for (std::size_t begin = 0; begin < run.count; begin += kScanChains * kDoubleLanes) {
    OUTSKIRTS_UNROLL
    for (std::size_t chain = 0; chain < kScanChains; ++chain) {
      const std::size_t i = begin + chain * kDoubleLanes;
      const Doubles gradient =
          load(run.gradient + i) + step * (load(rise_row + i) - load(fall_row + i));
      store(run.gradient + i, gradient);
      const Doubles rising = gradient + load(run.rise_barrier + i);
      risers[chain] = rising < lowest[chain] ? here : risers[chain];
      lowest[chain] = min(rising, lowest[chain]);
      highest[chain] = max(gradient - load(run.fall_barrier + i), highest[chain]);
    }
    here += static_cast<double>(kScanChains * kDoubleLanes);
  }
  OUTSKIRTS_UNROLL
  for (std::size_t chain = 1; chain < kScanChains; ++chain) {
    const Doubles positions = risers[chain] + static_cast<double>(chain * kDoubleLanes);
    risers[0] = lowest[chain] < lowest[0] ? positions : risers[0];
    lowest[0] = min(lowest[chain], lowest[0]);
    highest[0] = max(highest[chain], highest[0]);
  }
  return {position_of_lowest(lowest[0], risers[0]), lowest_lane(lowest[0]),
          -lowest_lane(-highest[0])};
}

// Maximises gap² / curvature. Fractions are compared crosswise, since division is slow.
std::size_t smo_partner(const SmoRun& run, std::size_t riser, const double* rise_row,
                        double least_curvature) {
  const Doubles rise_gradient = splat(run.gradient[riser]);
  const Doubles rise_diagonal = splat(run.diagonal[riser]);
  Doubles gains[kScanChains], curvatures[kScanChains], partners[kScanChains];
  for (std::size_t chain = 0; chain < kScanChains; ++chain) {
    gains[chain] = partners[chain] = Doubles{};
    curvatures[chain] = splat(1.0);
  }
  Doubles here = lane_numbers();
  for (std::size_t begin = 0; begin < run.count; begin += kScanChains * kDoubleLanes) {
    OUTSKIRTS_UNROLL
    for (std::size_t chain = 0; chain < kScanChains; ++chain) {
      const std::size_t i = begin + chain * kDoubleLanes;
      const Doubles gap =
          max(load(run.gradient + i) - load(run.fall_barrier + i) - rise_gradient, Doubles{});
      const Doubles curvature =
          max(rise_diagonal + load(run.diagonal + i) - 2.0 * load(rise_row + i),
              splat(least_curvature));
      const auto better = gap * gap * curvatures[chain] > gains[chain] * curvature;
      gains[chain] = better ? gap * gap : gains[chain];
      curvatures[chain] = better ? curvature : curvatures[chain];
      partners[chain] = better ? here : partners[chain];
    }
    here += static_cast<double>(kScanChains * kDoubleLanes);
  }
  Doubles losses = -gains[0] / curvatures[0];
  OUTSKIRTS_UNROLL
  for (std::size_t chain = 1; chain < kScanChains; ++chain) {
    const Doubles loss = -gains[chain] / curvatures[chain];
    const Doubles positions = partners[chain] + static_cast<double>(chain * kDoubleLanes);
    partners[0] = loss < losses ? positions : partners[0];
    losses = min(loss, losses);
  }
  return position_of_lowest(losses, partners[0]);
}

}  // namespace
}  // namespace outskirts::simd
