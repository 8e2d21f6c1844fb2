// A kd-tree that splits on the column of largest variance, with a tight box for each node.
//
// O(rows * log rows) time. Nodes come parents first, with the root at 0.
#pragma once

#include "outskirts/base/context.hpp"
#include "outskirts/base/matrix.hpp"
#include "outskirts/simd/kernels.hpp"

namespace outskirts::neighbors {

struct KdTree {
  Indices order;  // a node holds the rows order[begin..end)
  std::vector<simd::TreeNode> nodes;

  // Gives node `parent` two children, unless `left_size` is 0.
  void divide(std::size_t parent, Index left_size);
  // Their positions among the nodes, left to right.
  Indices leaves() const;
  std::size_t depth() const;
};

// A leaf's rows are ordered as if it were split once more, so that its halves are compact too.
KdTree build_kd_tree(RowsView rows, std::size_t leaf_rows, Context& context);

// Row 2i is node i's lower corner and row 2i + 1 its upper. `ordered` holds the rows in tree order.
Matrix bounding_boxes(const KdTree& tree, RowsView ordered);

}  // namespace outskirts::neighbors
