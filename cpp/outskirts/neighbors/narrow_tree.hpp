// A kd-tree's rows and boxes in single precision, about an origin among the rows, as the filter
// reads them.
#pragma once

#include "outskirts/base/aligned.hpp"
#include "outskirts/neighbors/kd_tree.hpp"

namespace outskirts::neighbors {

struct NarrowTree {
  NarrowTree() = default;
  // `ordered` holds the rows in tree order.
  NarrowTree(const KdTree& tree, RowsView ordered, RowsView wide_boxes, Context& context);

  // Writes `row` relative to the origin; false if single precision cannot hold its square.
  bool narrow(const double* row, float* out) const;

  Values origin;
  bool fits = false;
  AlignedVector<float> boxes, strips;
  Indices first_strips;
  std::vector<std::uint64_t> used_columns;  // empty unless most cells lie at the origin
};

}  // namespace outskirts::neighbors
