#include "outskirts/uncertain/proximity.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <tuple>

#include "outskirts/base/errors.hpp"

namespace outskirts::uncertain {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr std::size_t kDraws = 4096;
// Draws over a single column fall evenly enough for far fewer to do.
constexpr std::size_t kPlaneDraws = 233;

std::size_t draws_for(std::size_t columns) { return columns <= 2 ? kPlaneDraws : kDraws; }

ErrorSum error_between(UncertainRow left, UncertainRow right, std::size_t column) {
  ErrorSum error;
  error.add(left.shape, left.errors[column]);
  error.add(right.shape, right.errors[column]);
  return error;
}

double within_room(const ErrorSum& error, double gap, double squared_room) {
  if (squared_room < 0) return 0;
  const double room = std::sqrt(squared_room);
  return error.within(-room - gap, room - gap);
}

}  // namespace

Proximity::Proximity(double eps, std::size_t columns, Shape left, Shape right)
    : eps_(eps),
      columns_(columns),
      gaussian_(left == Shape::kGaussian && right == Shape::kGaussian),
      certain_reach_(std::sqrt(columns) + 5) {
  require(eps >= 0 && eps <= kMaxMagnitude, "eps must be a number from 0 to 1e150.");
  if (gaussian_) return;
  const std::size_t count = draws_for(columns);
  const Matrix lefts = even_draws(left, count, 2 * columns);
  const Matrix rights = left == right ? lefts : even_draws(right, count, 2 * columns);
  left_draws_ = right_draws_ = Matrix(columns, count);
  for (std::size_t c = 0; c < columns; ++c) {
    for (std::size_t i = 0; i < count; ++i) {
      left_draws_[c][i] = lefts[i][2 * c];
      right_draws_[c][i] = rights[i][2 * c + 1];
    }
  }
}

double Proximity::depth(UncertainRow left, UncertainRow right) const {
  const double squared = squared_distance(left.values, right.values, columns_);
  const double distance = std::sqrt(squared), inverse = distance > 0 ? 1 / distance : 0;
  double radial = 0, bounded = 0, largest = 0, corner = 0;
  for (std::size_t c = 0; c < columns_; ++c) {
    double variance = 0, half_width = 0;
    for (const UncertainRow& row : {left, right}) {
      if (row.shape == Shape::kGaussian) variance += square(row.errors[c]);
      if (row.shape == Shape::kUniform) half_width += row.errors[c];
    }
    const double gap = std::abs(left.values[c] - right.values[c]);
    radial += square(gap * inverse) * variance;
    bounded += gap * inverse * half_width;
    largest = std::max(largest, variance);
    corner += square(gap + half_width);
  }
  const double room = eps_ - certain_reach_ * std::sqrt(largest);
  if (room >= 0 && corner <= square(room)) return kInfinity;
  const double error = std::sqrt(radial) + bounded;
  if (error == 0) return squared > square(eps_) ? -kInfinity : 0;
  return (eps_ - distance) / error;
}

double Proximity::probability(UncertainRow left, UncertainRow right, Scratch& axes) const {
  const double inside = depth(left, right);
  if (inside == kInfinity || inside < -38) return inside > 0;
  axes.clear();
  double squared_room = square(eps_), most_sway = -1;
  std::size_t swaying = 0;
  for (std::size_t c = 0; c < columns_; ++c) {
    const double gap = left.values[c] - right.values[c];
    const double variance = square(left.errors[c]) + square(right.errors[c]);
    if (variance <= 1e-60 * square(eps_)) {
      squared_room -= square(gap);
      continue;
    }
    axes.push_back({gap, variance});
    const double sway = std::sqrt(variance) * (std::abs(gap) + std::sqrt(variance) / 2);
    if (sway > most_sway) std::tie(most_sway, swaying) = std::pair(sway, c);
  }
  if (axes.empty()) return squared_room >= 0;
  if (squared_room <= 0) return 0;
  if (axes.size() == 1)
    return within_room(error_between(left, right, swaying), axes[0].mean, squared_room);
  if (!gaussian_) return by_draws(left, right, swaying);
  const double room = std::sqrt(squared_room);
  for (Axis& axis : axes) {
    axis = {axis.mean / room, axis.variance / squared_room};
    if (axis.variance > 1e40) return 0;
  }
  return gaussian_ball_probability(axes);
}

double Proximity::by_draws(UncertainRow left, UncertainRow right, std::size_t exact_column) const {
  const std::size_t count = draws_for(columns_);
  std::array<double, kDraws> squared_rooms;
  std::fill_n(squared_rooms.begin(), count, square(eps_));
  for (std::size_t c = 0, drawn = 0; c < columns_; ++c) {
    if (c == exact_column) continue;
    const double gap = left.values[c] - right.values[c], a = left.errors[c], b = right.errors[c];
    const double *lefts = left_draws_[drawn], *rights = right_draws_[drawn++];
    for (std::size_t i = 0; i < count; ++i)
      squared_rooms[i] -= square(gap + a * lefts[i] - b * rights[i]);
  }
  const ErrorSum error = error_between(left, right, exact_column);
  const double gap = left.values[exact_column] - right.values[exact_column];
  double total = 0;
  for (std::size_t i = 0; i < count; ++i) total += within_room(error, gap, squared_rooms[i]);
  return total / count;
}

}  // namespace outskirts::uncertain
