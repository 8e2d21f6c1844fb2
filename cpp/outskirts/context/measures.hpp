// What every kind of context yields: named measures, of which the caller picks some as features and
// others for reasons. The names are part of the saved format.
#pragma once

#include <algorithm>
#include <numeric>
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

// The measures that are wanted, and the caller's matrix for them, with a row for each record.
struct Request {
  IndexSpan wanted;
  std::span<double> cells;
};

// Fills a request.
class Measured {
 public:
  Measured(const Request& request, std::size_t rows, std::size_t measures)
      : request_(request), wanted_before_(measures + 1) {
    require(request.cells.size() == rows * columns(), "The measures' matrix has the wrong size.");
    for (Index measure : request.wanted) {
      require(measure < measures, "There is no such measure.");
      ++wanted_before_[measure + 1];
    }
    std::partial_sum(wanted_before_.begin(), wanted_before_.end(), wanted_before_.begin());
  }

  std::size_t columns() const { return request_.wanted.size(); }
  double* operator[](std::size_t row) const { return request_.cells.data() + row * columns(); }
  bool wants_any(std::size_t first, std::size_t count) const {
    return wanted_before_[first + count] > wanted_before_[first];
  }

  void keep(std::size_t row, const double* all) const {
    double* out = (*this)[row];
    for (Index measure : request_.wanted)
      *out++ = std::clamp(all[measure], -kMaxMagnitude, kMaxMagnitude);
  }

 private:
  Request request_;
  Indices wanted_before_;
};

}  // namespace outskirts::context
