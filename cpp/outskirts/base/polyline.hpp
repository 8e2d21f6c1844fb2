// A rising function through a few points. Beyond them it goes on rising, ever more slowly.
#pragma once

#include <cmath>

#include "outskirts/base/matrix.hpp"

namespace outskirts {

// asinh, at a third of the cost: an absolute error of 1e-16 is of no concern.
inline double drawn_in(double value) {
  const double size = std::abs(within_max_magnitude(value));
  return std::copysign(std::log(size + std::sqrt(size * size + 1)), value);
}

class Polyline {
 public:
  Polyline() = default;
  // `xs` must ascend strictly. Past either end it starts with `slope`, and has risen by about
  // `bend` when it turns logarithmic.
  Polyline(Values xs, Values ys, double slope, double bend);

  double at(double x) const {
    apply({&x, 1});
    return x;
  }
  void apply(std::span<double> values) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("xs", xs_)("ys", ys_)("slope", slope_)("bend", bend_);
  }
  void restore();

 private:
  Values xs_, ys_;
  double slope_ = 1, bend_ = 1;

  Values slopes_;
};

}  // namespace outskirts
