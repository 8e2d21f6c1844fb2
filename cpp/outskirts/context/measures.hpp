// What every kind of context yields: named measures, of which the caller picks some as features and
// others for reasons. The names are part of the saved format.
#pragma once

#include <algorithm>
#include <numeric>
#include <string>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/grid.hpp"

namespace outskirts::context {

using Names = std::vector<std::string>;

// Appends each stem with 0, then each with 1, and so on.
inline void add_numbered(Names& names, std::size_t count, const Names& stems) {
  for (std::size_t i = 0; i < count; ++i) {
    for (const std::string& stem : stems) names.push_back(stem + std::to_string(i));
  }
}

// The measures that are wanted, and the caller's places for them, with a row for each record.
struct Request {
  IndexSpan wanted;
  std::span<const GridSpan> places;  // each is a part of a row-major matrix
};

// Fills a request.
class Measured {
 public:
  Measured(const Request& request, std::size_t rows, std::size_t measures)
      : request_(request), wanted_before_(measures + 1) {
    std::size_t width = 0;
    for (const GridSpan& place : request.places) {
      require(place.rows == rows, "The measures' matrices need a row for each record.");
      width += place.columns;
    }
    require(width == columns(), "The measures' matrices need a column for each measure.");
    for (Index measure : request.wanted) {
      require(measure < measures, "There is no such measure.");
      ++wanted_before_[measure + 1];
    }
    std::partial_sum(wanted_before_.begin(), wanted_before_.end(), wanted_before_.begin());
  }

  std::size_t columns() const { return request_.wanted.size(); }
  void prefetch(std::size_t row) const {
    for (const GridSpan& place : request_.places) {
      for (std::size_t c = 0; place.columns > 0 && c < place.columns + 7; c += 8) {
        __builtin_prefetch(&place(row, std::min(c, place.columns - 1)), 1);
      }
    }
  }
  bool wants_any(std::size_t first, std::size_t count) const {
    return wanted_before_[first + count] > wanted_before_[first];
  }

  void keep(std::size_t row, const double* all) const {
    const Index* measure = request_.wanted.data();
    for (const GridSpan& place : request_.places) {
      for (std::size_t c = 0; c < place.columns; ++c) {
        place(row, c) = std::clamp(all[*measure++], -kMaxMagnitude, kMaxMagnitude);
      }
    }
  }

 private:
  Request request_;
  Indices wanted_before_;
};

}  // namespace outskirts::context
