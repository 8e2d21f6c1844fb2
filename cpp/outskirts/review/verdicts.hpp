// What a reviewer has said so far.
#pragma once

#include <vector>

#include "outskirts/base/matrix.hpp"

namespace outskirts::review {

struct Verdict {
  Index row;
  bool is_find;
};

// The oldest first, and one for a row.
using Verdicts = std::vector<Verdict>;

// Those near a row, each weighted by how near it is.
struct Tally {
  double finds = 0, all = 0;

  void add(bool is_find, double weight) {
    finds += is_find * weight;
    all += weight;
  }
  // Drawn towards the `usual` share, which is worth so many `rows`.
  double share(double usual, double rows = 1) const {
    return (finds + usual * rows) / (all + rows);
  }
};

}  // namespace outskirts::review
