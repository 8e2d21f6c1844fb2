// A kd-tree over uncertain rows. Each node knows its values' box and its largest errors.
//
// The tree splits on errors as well as values, so that a few vague rows do not widen every node.
#pragma once

#include <algorithm>

#include "outskirts/neighbors/kd_tree.hpp"
#include "outskirts/uncertain/error_model.hpp"

namespace outskirts::uncertain {

// Finds the rows that come within `radius` of a box when each cell moves by `reach` errors.
struct Region {
  Values low, high;
  double radius = 0, reach = 0;

  // The box that the row itself covers at `own_reach` errors.
  void surround(UncertainRow row, std::size_t columns, double own_reach);
};

class SpatialIndex {
 public:
  SpatialIndex(const UncertainRows& rows, Context& context);

  std::size_t size() const { return cells_.rows; }
  std::size_t columns() const { return cells_.columns / 2; }
  Shape shape() const { return shape_; }
  // Rows are held by place, in tree order.
  UncertainRow at(Index place) const { return {cells_[place], cells_[place] + columns(), shape_}; }
  const Indices& row_of_place() const { return tree_.order; }

  // For each node, how many of its rows a search still has to look at.
  Indices node_sizes() const;
  void strike(Index place, Indices& node_sizes) const;

  // Calls visit(place), roughly nearest first, until it returns false. Nodes whose entry in
  // `node_sizes` has fallen to 0 are skipped.
  template <class Visit>
  bool search(const Region& region, Visit&& visit, const Index* node_sizes = nullptr,
              Index node = 0) const {
    if (node_sizes && node_sizes[node] == 0) return true;
    const auto [begin, end, children] = tree_.nodes[node];
    const double limit = square(region.radius);
    if (children == 0) {
      for (Index place = begin; place < end; ++place) {
        if (squared_gap(region, cells_[place], cells_[place]) <= limit && !visit(place))
          return false;
      }
      return true;
    }
    double gaps[2];
    for (Index side : {0, 1})
      gaps[side] =
          squared_gap(region, boxes_[2 * (children + side)], boxes_[2 * (children + side) + 1]);
    const Index nearer = gaps[1] < gaps[0];
    for (Index side : {nearer, 1 - nearer}) {
      if (gaps[side] <= limit && !search(region, visit, node_sizes, children + side)) return false;
    }
    return true;
  }

 private:
  double squared_gap(const Region& region, const double* low, const double* high) const {
    const std::size_t count = columns();
    double total = 0;
    for (std::size_t c = 0; c < count; ++c) {
      const double gap = std::max(low[c] - region.high[c], region.low[c] - high[c]) -
                         region.reach * high[count + c];
      total += square(std::max(gap, 0.0));
    }
    return total;
  }

  Shape shape_;
  neighbors::KdTree tree_;
  Matrix cells_;  // values, then errors
  Matrix boxes_;
};

}  // namespace outskirts::uncertain
