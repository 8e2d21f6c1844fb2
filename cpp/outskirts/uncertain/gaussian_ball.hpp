// The probability that a Gaussian with independent columns falls in the unit ball.
//
// This is the distribution function of a weighted sum of noncentral χ² variables. It is found to
// 5e-5 by inverting the Laplace transform along a hyperbola through its saddle point or, for two
// columns, mostly by quadrature. O(columns).
#pragma once

#include <span>

namespace outskirts::uncertain {

struct Axis {
  double mean, variance;
};

// Variances must be positive.
double gaussian_ball_probability(std::span<const Axis> axes);

}  // namespace outskirts::uncertain
