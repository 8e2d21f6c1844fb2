// Cluster-based outlier detection; our formulation, after Jiang and An (2008).
//
// A cluster's outlier factor is its mean distance to the other clusters, weighted by their share
// of the rows. A row scores its nearest cluster's factor or, if that is beyond the radius, the
// factor that it would have as a cluster of one. Among the rows of a cluster, a negligible term
// ranks first those on its fringe, over half the radius out. O(clusters²) to build.
#pragma once

#include "outskirts/base/scorer.hpp"
#include "outskirts/cluster/one_pass.hpp"

namespace outskirts::detectors {

class Cbod : public Scorer {
 public:
  Cbod() = default;
  Cbod(cluster::OnePass clustering, Context& context);

  std::size_t columns() const override { return clustering_.columns(); }
  const cluster::OnePass& clustering() const { return clustering_; }
  const Values& factors() const { return factors_; }

  // Clusters are flagged by falling factor until they hold `outlier_share` of the rows, stopping
  // before one that would take them past twice that. If even the first is that big, its fringe is
  // flagged, up to that share of the latest `scores`.
  double threshold(double outlier_share, ValueSpan scores) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("clustering", clustering_)("factors", factors_);
  }
  void restore();

 private:
  Values score_rows(RowsView rows, Context& context) const override;
  double factor_from(ValueSpan distances) const;

  cluster::OnePass clustering_;
  Values factors_;
  double rows_ = 0;
};

}  // namespace outskirts::detectors
