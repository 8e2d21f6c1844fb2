// Isolation forest (Liu, Ting and Zhou, 2008): rows that random cuts isolate early are outliers.
//
// The paper's trees cannot tell a row at the edge of the data from one far beyond it. Here a row
// beyond the training range has its depth shortened by the chance that a cut on that column would
// have parted it from all the rest.
#pragma once

#include "outskirts/base/scorer.hpp"
#include "outskirts/forest/trees.hpp"
#include "outskirts/validation/groups.hpp"

namespace outskirts::forest {

struct IsolationOptions {
  std::size_t trees = 100;
  std::size_t most_rows = 256;  // per tree
  std::uint64_t seed = 0;
  bool judges_range = true;  // if not, a row beyond the range scores as one at its edge
};

// The score is 2^(−mean depth / the depth of a typical row): at most 1, and near ½ if typical.
class IsolationForest : public GridScorer {
 public:
  // Trees are grown on the `usable` rows. A training row is scored by the trees that saw no row of
  // its group.
  static Fitted<IsolationForest> fit(RowsView rows, IndexSpan usable,
                                     const validation::Groups& groups,
                                     const IsolationOptions& options, Context& context);

  std::size_t columns() const override { return trees_.columns(); }
  Values score_grid(GridView rows, Context& context) const override;

  template <class Archive>
  void fields(Archive& archive) {
    archive("trees", trees_)("low", low_)("high", high_)("typical_depth", typical_depth_);
  }
  void restore() const;

 private:
  Values scores_from(Values depths, GridView rows, ValueSpan low, ValueSpan high,
                     Context& context) const;

  Trees trees_;
  Values low_, high_;  // empty unless it judges the range
  double typical_depth_ = 1;
};

}  // namespace outskirts::forest
