// The storage and the scorer that every forest shares.
//
// Splits compare single-precision cells, measured from the columns' medians so that an offset
// costs no precision. Scoring takes O(trees * depth) per row.
#pragma once

#include "outskirts/base/grid.hpp"
#include "outskirts/base/lazy.hpp"
#include "outskirts/forest/block_plan.hpp"
#include "outskirts/simd/kernels.hpp"

namespace outskirts::forest {

// Leaf values are multiples of this, so their sums are exact in any order.
inline constexpr double kValueStep = 0x1p-16;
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
  NarrowRows apply(GridView rows, IndexSpan picks) const;
  NarrowRows apply(GridView rows) const { return apply(rows, all_indices(rows.rows)); }
  void apply_to_column(GridView rows, std::size_t column, float* out) const;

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
inline float threshold_between(float low, float high, double draw) {
  const auto threshold = static_cast<float>(low + draw * (static_cast<double>(high) - low));
  return threshold < high ? threshold : low;
}

class Trees {
 public:
  Trees() = default;
  Trees(Narrowing narrowing, std::span<const GrownTree> grown);

  std::size_t columns() const { return narrowing_.columns(); }
  // The sum and the mean of each row's leaf values.
  Values sums(GridView rows, Context& context) const;
  Values means(GridView rows, Context& context) const;
  // From the training rows' sums, their means by the trees that were grown without them, if any
  // were.
  Values out_of_bag_means(Values totals, std::span<const GrownTree> grown) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("narrowing", narrowing_)("nodes", nodes_)("roots", roots_);
  }
  void restore();

 private:
  void add_by_walking(GridView rows, double* totals) const;

  Narrowing narrowing_;
  Nodes nodes_;
  Indices roots_;
  Lazy<BlockPlan> plan_;  // a service that scores single rows starts sooner without it
};

}  // namespace outskirts::forest
