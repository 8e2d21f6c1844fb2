// Gradient-boosted trees (Friedman, 2001 and 2002) for the logistic loss, with Newton steps (Chen
// and Guestrin, 2016), grown best leaf first from histograms (Ke and others, 2017).
//
// Growing costs O(trees * rows * columns * log leaves), on one thread.
#pragma once

#include "outskirts/base/scorer.hpp"
#include "outskirts/forest/bins.hpp"

namespace outskirts::forest {

struct BoostingOptions {
  std::size_t trees = 100;
  double learning_rate = 0.08;
  std::size_t most_leaves = 12;
  double ridge = 5;              // added to a leaf's curvature, so that a few rows move it little
  double least_curvature = 0.1;  // of a leaf
  double row_share = 0.7;        // drawn for each tree
  // Beyond this many, rows are drawn by the size of their errors and weighted to match (Ibragimov
  // and Gusev, 2019).
  std::size_t most_rows = 16'384;
  double column_share = 0.5;   // drawn for each tree
  std::size_t cuts_tried = 8;  // per column, evenly spaced from a random start
  std::uint64_t seed = 0;
};

// The score is the chance of a flag.
class BoostedTrees : public GridScorer {
 public:
  // `flagged` and `others` are ascending positions in `rows`.
  static BoostedTrees fit(const BinnedRows& rows, IndexSpan flagged, IndexSpan others,
                          const BoostingOptions& options, Context& context);

  std::size_t columns() const override { return trees_.columns(); }
  Values score_grid(GridView rows, Context& context) const override;

  template <class Archive>
  void fields(Archive& archive) {
    archive("trees", trees_)("odds", odds_);
  }

 private:
  Trees trees_;
  double odds_ = 1;  // before the first tree
};

}  // namespace outskirts::forest
