// Pr[distance <= eps] for two uncertain rows.
//
// Exact where at most one column has an error, and within 5e-5 for Gaussian errors. With uniform
// ones, one column is integrated exactly and the rest over even draws, to within about 0.01.
#pragma once

#include "outskirts/uncertain/error_model.hpp"
#include "outskirts/uncertain/gaussian_ball.hpp"

namespace outskirts::uncertain {

class Proximity {
 public:
  // One per thread.
  using Scratch = std::vector<Axis>;

  Proximity(double eps, std::size_t columns, Shape left, Shape right);

  double eps() const { return eps_; }
  // How far inside eps the pair is, in errors along the line between them. It is negative
  // outside, and infinite where the errors cannot matter.
  double depth(UncertainRow left, UncertainRow right) const;
  double probability(UncertainRow left, UncertainRow right, Scratch& scratch) const;

 private:
  double by_draws(UncertainRow left, UncertainRow right, std::size_t exact_column) const;

  double eps_;
  std::size_t columns_;
  bool gaussian_;
  double certain_reach_;             // in the largest Gaussian deviation
  Matrix left_draws_, right_draws_;  // a row of draws per column
};

}  // namespace outskirts::uncertain
