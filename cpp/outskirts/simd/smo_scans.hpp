// The two scans of an SMO step. For kernels.cpp only.
#pragma once

#include "outskirts/simd/kernels.hpp"
#include "outskirts/simd/vectors.hpp"

namespace outskirts::simd {
namespace {

// Running extremes are kept in several chains, so that none waits for its own last result.
template <class Real>
constexpr std::size_t kChainsOf = kVectorBytes == 64 ? kPanelRows / kLanesOf<Real> : 2;

template <class Real>
SmoScan smo_update(const SmoRun<Real>& shared, Real step, const Real* rise_row,
                   const Real* fall_row) {
  using Vector = VectorOf<Real>;
  constexpr std::size_t kLanes = kLanesOf<Real>, kChains = kChainsOf<Real>;
  const SmoRun<Real> run = shared;
  Vector lowest[kChains], highest[kChains], risers[kChains];
  for (std::size_t chain = 0; chain < kChains; ++chain) {
    lowest[chain] = splat(static_cast<Real>(kInfinity));
    highest[chain] = splat(-static_cast<Real>(kInfinity));
    risers[chain] = Vector{};
  }
  Vector here = lane_numbers<Real>();
  for (std::size_t begin = 0; begin < run.count; begin += kChains * kLanes) {
    OUTSKIRTS_UNROLL
    for (std::size_t chain = 0; chain < kChains; ++chain) {
      const std::size_t i = begin + chain * kLanes;
      const Vector gradient =
          load(run.gradient + i) + step * (load(rise_row + i) - load(fall_row + i));
      store(run.gradient + i, gradient);
      const Vector rising = gradient + load(run.rise_barrier + i);
      risers[chain] = rising < lowest[chain] ? here : risers[chain];
      lowest[chain] = min(rising, lowest[chain]);
      highest[chain] = max(gradient - load(run.fall_barrier + i), highest[chain]);
    }
    here += static_cast<Real>(kChains * kLanes);
  }
  OUTSKIRTS_UNROLL
  for (std::size_t chain = 1; chain < kChains; ++chain) {
    const Vector positions = risers[chain] + static_cast<Real>(chain * kLanes);
    risers[0] = lowest[chain] < lowest[0] ? positions : risers[0];
    lowest[0] = min(lowest[chain], lowest[0]);
    highest[0] = max(highest[chain], highest[0]);
  }
  return {position_of_lowest(lowest[0], risers[0]), lowest_lane(lowest[0]),
          -lowest_lane(-highest[0])};
}

// Maximises gap² / curvature. Fractions are compared crosswise, since division is slow.
template <class Real>
std::size_t smo_partner(const SmoRun<Real>& run, std::size_t riser, const Real* rise_row,
                        Real least_curvature) {
  using Vector = VectorOf<Real>;
  constexpr std::size_t kLanes = kLanesOf<Real>, kChains = kChainsOf<Real>;
  const Vector rise_gradient = splat(run.gradient[riser]);
  const Vector rise_diagonal = splat(run.diagonal[riser]);
  Vector gains[kChains], curvatures[kChains], partners[kChains];
  for (std::size_t chain = 0; chain < kChains; ++chain) {
    gains[chain] = partners[chain] = Vector{};
    curvatures[chain] = splat(Real{1});
  }
  Vector here = lane_numbers<Real>();
  for (std::size_t begin = 0; begin < run.count; begin += kChains * kLanes) {
    OUTSKIRTS_UNROLL
    for (std::size_t chain = 0; chain < kChains; ++chain) {
      const std::size_t i = begin + chain * kLanes;
      const Vector gap =
          max(load(run.gradient + i) - load(run.fall_barrier + i) - rise_gradient, Vector{});
      const Vector curvature =
          max(rise_diagonal + load(run.diagonal + i) - Real{2} * load(rise_row + i),
              splat(least_curvature));
      const auto better = gap * gap * curvatures[chain] > gains[chain] * curvature;
      gains[chain] = better ? gap * gap : gains[chain];
      curvatures[chain] = better ? curvature : curvatures[chain];
      partners[chain] = better ? here : partners[chain];
    }
    here += static_cast<Real>(kChains * kLanes);
  }
  Vector losses = -gains[0] / curvatures[0];
  OUTSKIRTS_UNROLL
  for (std::size_t chain = 1; chain < kChains; ++chain) {
    const Vector loss = -gains[chain] / curvatures[chain];
    const Vector positions = partners[chain] + static_cast<Real>(chain * kLanes);
    partners[0] = loss < losses ? positions : partners[0];
    losses = min(loss, losses);
  }
  return position_of_lowest(losses, partners[0]);
}

}  // namespace
}  // namespace outskirts::simd
