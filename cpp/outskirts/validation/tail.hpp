// The chance of a score beyond those that were seen.
//
// The top scores' excesses follow a generalised Pareto distribution (Pickands, 1975). Given the
// ratio of its two parameters, they are exponential on a logarithmic scale, and the scale can be
// integrated out. A few ratios are averaged by their evidence, after Zhang and Stephens (2009). So
// the chance allows for how little a few rows say. O(√rows) to fit.
#pragma once

#include <cmath>

#include "outskirts/base/matrix.hpp"

namespace outskirts::validation {

class Tail {
 public:
  Tail() = default;
  // `scores` ascend, and each has a weight. Equal scores alone make an empty tail.
  Tail(ValueSpan scores, ValueSpan weights);

  // Scores above this are at least as rare as a gross row, whatever the fit says.
  void end_at(double score) { end_ = score; }

  // That a new row scores at least as high. It is 1 below the tail, and throughout an empty one.
  double chance(double score) const;
  // The score past which it is at most `rate`; infinite for an empty tail.
  double score_at(double rate) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("start", start_)("end", end_)("share", share_)("count", count_);
    archive("bends", bends_)("sums", sums_)("weights", weights_);
  }
  void restore() const;

 private:
  double start_ = 0, end_ = INFINITY;
  double share_ = 1, count_ = 1;  // of the rows above the start
  // For each ratio: the excess at which the scale turns logarithmic, the sum of the excesses on
  // that scale, and its probability.
  Values bends_, sums_, weights_;
};

}  // namespace outskirts::validation
