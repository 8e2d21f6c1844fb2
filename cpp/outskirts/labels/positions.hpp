// Any model's scores on one scale, and labels counted along it.
//
// A row's position is the log odds of its rank, so the shape of the scores hardly matters. Only a
// gap that stands out among them is kept, since classes often part there. O(rows).
#pragma once

#include "outskirts/base/matrix.hpp"
#include "outskirts/labels/options.hpp"

namespace outskirts::labels {

struct Positions {
  Values ranks;  // from 0 to 1, by weight; equal scores share the middle of theirs
  Values places;
};

Positions positions_of(ValueSpan scores, ValueSpan weights, const AuditOptions& options);

// Evenly spaced positions. A row is shared between the two around it, so results vary smoothly
// with the scores.
class Knots {
 public:
  explicit Knots(double highest);

  std::size_t size() const { return size_; }
  double operator[](std::size_t knot) const { return kLowest + kStep * knot; }
  void add(double position, double weight, Values& counts) const;
  double interpolate(double position, const Values& values) const;

 private:
  static constexpr double kLowest = -3, kStep = 0.2;

  std::pair<std::size_t, double> locate(double position) const;

  std::size_t size_;
};

}  // namespace outskirts::labels
