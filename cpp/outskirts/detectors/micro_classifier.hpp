// Classification by labelled micro-clusters, which are found through a BR-tree; our formulation.
//
// A micro-cluster keeps its centroid, size, spread and flagged count. A row's score is the flagged
// share of its nearest micro-clusters, weighted by closeness, plus a smaller term that grows with
// its distance from them. O(rows * clusters * columns) to fit.
#pragma once

#include <cstdint>

#include "outskirts/base/scorer.hpp"
#include "outskirts/neighbors/br_tree.hpp"

namespace outskirts::detectors {

struct MicroOptions {
  std::size_t max_clusters = 1000;
  std::size_t neighbors = 20;
  std::uint64_t seed = 0;
};

class MicroClassifier : public Scorer {
 public:
  MicroClassifier() = default;
  // Learns from the rows at `picks`.
  MicroClassifier(RowsView rows, const std::vector<bool>& is_flagged, IndexSpan picks,
                  const MicroOptions& options, Context& context);

  std::size_t columns() const override { return centres_.columns; }
  const Matrix& centres() const { return centres_; }
  const Values& sizes() const { return sizes_; }
  const Values& flags() const { return flags_; }

  template <class Archive>
  void fields(Archive& archive) {
    archive("centres", centres_)("sizes", sizes_)("flags", flags_)("spreads", spreads_);
    archive("neighbors", neighbors_)("unit", unit_);
  }
  void restore();

 private:
  Values score_rows(RowsView rows, Context& context) const override;
  double score_from(std::span<const neighbors::BrTree::Near> nearest) const;

  Matrix centres_;
  Values sizes_, flags_;
  Values spreads_;  // the members' mean squared distance to the centre
  std::size_t neighbors_ = 0;
  double unit_ = 1;  // the distance at which the second term is at half its height

  neighbors::BrTree index_;
};

// The training scores are cross-fitted.
Fitted<MicroClassifier> fit_micro_classifier(RowsView rows, IndexSpan flagged,
                                             const MicroOptions& options, Context& context);

}  // namespace outskirts::detectors
