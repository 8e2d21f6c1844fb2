// The stretches in which a quantity's values lie, and how far a value is from them.
//
// Sorted values are joined across their narrowest gaps first, as in single linkage, unless a gap
// is wider than the margin of its better-filled side. So a wild value makes a stretch of its own,
// and does not widen the others. O(values) once they are sorted.
#pragma once

#include <algorithm>
#include <cmath>

#include "outskirts/ensemble/options.hpp"

namespace outskirts::ensemble {

struct Observed {
  Values all, cleared;  // ascending; the second are among the first
  double least_margin = 0, most_margin = INFINITY;
  std::size_t vouchers = 1;  // this many cleared values make any stretch usual
};

// In margins: 0 inside a stretch, and 1 or more for a gross value. A change in a constant is 1,
// since nothing says how large it is.
struct Excess {
  double over_all = 0;
  double over_usual = 0;  // leaving out the stretches that hold few rows

  void raise_to(const Excess& other) {
    over_all = std::max(over_all, other.over_all);
    over_usual = std::max(over_usual, other.over_usual);
  }
};

class UsualValues {
 public:
  UsualValues() = default;
  UsualValues(const Observed& observed, const CheckOptions& options);

  // NaN has none.
  Excess excess(double value) const {
    const bool is_common = lows_.empty() || !(value < lows_[0] || value > highs_[0]);
    return is_common ? Excess() : excess_of_uncommon(value);
  }

  template <class Archive>
  void fields(Archive& archive) {
    archive("lows", lows_)("highs", highs_)("margins", margins_)("usual", usual_);
  }
  void restore() const;

 private:
  Excess excess_of_uncommon(double value) const;

  Values lows_, highs_, margins_;  // the fullest stretch first
  std::size_t usual_ = 0;          // how many of them are usual
};

}  // namespace outskirts::ensemble
