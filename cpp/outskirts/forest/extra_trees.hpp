// Bagged extremely randomised trees (Geurts, Ernst and Wehenkel, 2006) that tell flagged rows
// from the rest.
//
// Growing costs O(trees * rows per tree * depth * columns), whatever the number of rows.
#pragma once

#include "outskirts/base/scorer.hpp"
#include "outskirts/forest/trees.hpp"

namespace outskirts::forest {

struct ExtraTreesOptions {
  std::size_t trees = 200;
  double column_share = 0;  // tried at each split; 0 for the square root of their number
  std::size_t least_leaf_rows = 3;
  std::size_t most_leaves = kMaxRows;
  // Past this many rows per tree, flagged rows are drawn apart, up to half as many again.
  std::size_t most_rows = 8192;
  std::uint64_t seed = 0;
  bool bags = true;  // if not, a tree may see every row, and there are no out-of-bag scores
};

struct ExtraTreesFit;

// The score is the share of flagged rows in a row's leaves.
class ExtraTrees : public GridScorer {
 public:
  static ExtraTreesFit fit(RowsView rows, IndexSpan flagged, const ExtraTreesOptions& options,
                           Context& context);
  // On the `picks` alone. The `flagged` and the out-of-bag scores go by the positions among them.
  static ExtraTreesFit fit(GridView rows, IndexSpan picks, IndexSpan flagged,
                           const ExtraTreesOptions& options, Context& context);

  std::size_t columns() const override { return trees_.columns(); }
  Values score_grid(GridView rows, Context& context) const override {
    return trees_.means(rows, context);
  }

  template <class Archive>
  void fields(Archive& archive) {
    archive("trees", trees_);
  }

 private:
  Trees trees_;
};

struct ExtraTreesFit {
  ExtraTrees model;
  Values out_of_bag;
  // Each column's share of the fall in impurity; equal shares if no split was made.
  Values relevances;
};

}  // namespace outskirts::forest
