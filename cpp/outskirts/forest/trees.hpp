// The storage and the scorer that every forest shares.
//
// Splits compare single-precision cells, measured from the columns' medians so that an offset
// costs no precision. Scoring takes O(trees * depth) per row.
#pragma once

#include "outskirts/base/aligned.hpp"
#include "outskirts/base/context.hpp"
#include "outskirts/base/matrix.hpp"
#include "outskirts/simd/kernels.hpp"

namespace outskirts::forest {

inline constexpr std::size_t kMostTrees = 10'000;
// Each tree sees at most this share of the rows, as a bootstrap sample would; the rest can be
// scored out of bag.
inline constexpr double kBagShare = 0.632;

// Rows as the splits see them, padded for the node scans.
struct NarrowRows {
  std::size_t stride = 0;
  AlignedVector<float> cells;

  const float* operator[](std::size_t row) const { return cells.data() + row * stride; }
  simd::NodeRows node(IndexSpan picks) const {
    return {cells.data(), stride, picks.data(), picks.size()};
  }
  // Moves the picks that go left to the front, and returns how many they are.
  std::size_t partition(std::span<Index> picks, Index column, float threshold) const;
};

class Narrowing {
 public:
  Narrowing() = default;
  explicit Narrowing(RowsView rows);

  std::size_t columns() const { return origin_.size(); }
  NarrowRows apply(RowsView rows) const;
  // Writes the rows' cells in the `chosen` columns, each column `stride` after the last.
  void apply_by_column(RowsView rows, IndexSpan chosen, float* out, std::size_t stride) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("origin", origin_)("factors", factors_);
  }
  void restore() const;

 private:
  Values origin_, factors_;
};

// A row goes to node `children[i]` if its cell is at most the threshold, and otherwise to the one
// after. A leaf is its own child.
struct Nodes {
  std::vector<float> thresholds, values;
  Indices columns, children;

  std::size_t size() const { return children.size(); }
  Index add_leaf(double value);
  // Makes `parent` a split whose children are the next two leaves to be added.
  void split(Index parent, Index column, float threshold);

  template <class Archive>
  void fields(Archive& archive) {
    archive("thresholds", thresholds)("values", values)("columns", columns)("children", children);
  }
};

struct GrownTree {
  Nodes nodes;
  Indices bag;                    // the rows that it was grown on
  std::vector<float> bag_values;  // the value of each one's leaf
};

// A random threshold that parts `low` from `high`, given a draw from [0, 1).
float threshold_between(float low, float high, double draw);

class Trees {
 public:
  Trees() = default;
  Trees(Narrowing narrowing, std::span<const GrownTree> grown);

  std::size_t columns() const { return narrowing_.columns(); }
  // The sum and the mean of each row's leaf values.
  Values sums(RowsView rows, Context& context) const;
  Values means(RowsView rows, Context& context) const;
  // The same for the training rows, each from the trees that were grown without it, if any were.
  Values out_of_bag_means(RowsView rows, std::span<const GrownTree> grown, Context& context) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("narrowing", narrowing_)("nodes", nodes_)("roots", roots_);
  }
  void restore();

 private:
  // Two ways to the same exact sums.
  void add_by_walking(RowsView rows, double* totals) const;
  void add_by_routing(RowsView rows, double* totals) const;

  Narrowing narrowing_;
  Nodes nodes_;
  Indices roots_;

  Indices splits_, first_splits_;  // the second per tree, and one past the last
  // The columns that are split on, a small part of a wide table, and each split's place among them.
  Indices split_columns_, split_places_;
};

}  // namespace outskirts::forest
