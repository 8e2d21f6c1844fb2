// What every kind of context yields: named measures, of which the caller picks some as features and
// others for reasons. The names are part of the saved format.
#pragma once

#include <algorithm>
#include <string>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/matrix.hpp"

namespace outskirts::context {

using Names = std::vector<std::string>;

// Appends each stem with 0, then each with 1, and so on.
inline void add_numbered(Names& names, std::size_t count, const Names& stems) {
  for (std::size_t i = 0; i < count; ++i) {
    for (const std::string& stem : stems) names.push_back(stem + std::to_string(i));
  }
}

// The `wanted` measures of each row.
class Measured {
 public:
  Measured(std::size_t rows, IndexSpan wanted, std::size_t measures)
      : found(rows, wanted.size()), wanted_(wanted) {
    require(std::ranges::all_of(wanted, [&](Index measure) { return measure < measures; }),
            "There is no such measure.");
  }

  void keep(std::size_t row, const double* all) {
    for (std::size_t i = 0; i < wanted_.size(); ++i) {
      found[row][i] = std::clamp(all[wanted_[i]], -kMaxMagnitude, kMaxMagnitude);
    }
  }

  Matrix found;

 private:
  IndexSpan wanted_;
};

}  // namespace outskirts::context
