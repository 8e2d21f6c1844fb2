#include "outskirts/uncertain/error_model.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::uncertain {
namespace {

// Never above the true quantile.
double normal_quantile(double share) {
  double low = -40, high = 40;
  for (int step = 0; step < 60; ++step) {
    const double middle = (low + high) / 2;
    (normal_cdf(middle) < share ? low : high) = middle;
  }
  return low;
}

double integrated_normal_cdf(double z) {
  return z * normal_cdf(z) + std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
}

}  // namespace

void UncertainRows::validate() const {
  require(shape == Shape::kGaussian || shape == Shape::kUniform, "The distribution is unknown.");
  require(errors.rows == values.rows && errors.columns == values.columns,
          "Give one error for each value.");
  require_rows(values, 0);
  require_finite(values);
  require(std::all_of(errors.data, errors[errors.rows],
                      [](double error) { return error >= 0 && error <= kMaxMagnitude; }),
          "Errors must be numbers from 0 to 1e150.");
}

double normal_cdf(double z) { return normal_tail(-z); }

double unit_deviation(Shape shape) {
  return shape == Shape::kUniform ? std::numbers::inv_sqrt3 : 1;
}

double reach_of(Shape shape, double tail) {
  if (tail > 0.5) return 0;
  return shape == Shape::kUniform ? 1 : -normal_quantile(tail);
}

Matrix even_draws(Shape shape, std::size_t count, std::size_t columns) {
  // Multiples of these fall evenly in the unit cube. Further columns pair their strata at random.
  constexpr double kSteps[] = {std::numbers::phi, std::numbers::sqrt2, std::numbers::sqrt3,
                               2.6457513110645907, 3.3166247903554};
  Values strata(count), keys(count);
  for (std::size_t i = 0; i < count; ++i) {
    const double share = (i + 0.5) / count;
    strata[i] = shape == Shape::kUniform ? 2 * share - 1 : normal_quantile(share);
  }
  Matrix draws(count, columns);
  Random random(0);
  for (std::size_t c = 0; c < columns; ++c) {
    for (std::size_t i = 0; i < count; ++i) {
      keys[i] = c == 0                   ? i
                : c <= std::size(kSteps) ? std::fmod((i + 0.5) * kSteps[c - 1], 1)
                                         : random.uniform();
    }
    const Indices order = ascending_order(keys);
    for (std::size_t i = 0; i < count; ++i) draws[order[i]][c] = strata[i];
  }
  return draws;
}

void ErrorSum::add(Shape shape, double error) {
  if (shape == Shape::kGaussian) {
    deviation_ = deviation_ == 0 ? error : std::hypot(deviation_, error);
  } else {
    narrow_ = std::min(wide_, error);
    wide_ = std::max(wide_, error);
  }
}

double ErrorSum::within(double low, double high) const {
  if (deviation_ == 0 && wide_ == 0) return low <= 0 && 0 <= high;
  // Lower tails keep their precision, and the sum is symmetric.
  return std::max(low > 0 ? cdf(-low) - cdf(-high) : cdf(high) - cdf(low), 0.0);
}

double ErrorSum::cdf(double x) const {
  const double lower = -std::abs(x);
  double tail = 0;
  if (deviation_ > 1e-9 * wide_) {
    const double z = std::max(lower / deviation_, -1e12), half = wide_ / deviation_;
    tail = half < 1e-4
               ? normal_cdf(z)
               : (integrated_normal_cdf(z + half) - integrated_normal_cdf(z - half)) / (2 * half);
  } else if (lower >= narrow_ - wide_) {
    tail = (1 + lower / wide_) / 2;
  } else if (const double inside = lower + wide_ + narrow_; inside > 0 && narrow_ > 0) {
    tail = (inside / wide_) * (inside / narrow_) / 8;
  }
  return x > 0 ? 1 - tail : tail;
}

}  // namespace outskirts::uncertain
