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
  // `clustering` has just taken in `added`; `sample` is that of the model before, if any.
  Cbod(cluster::OnePass clustering, RowsView sample, RowsView added, Context& context);

  std::size_t columns() const override { return clustering_.columns(); }
  const cluster::OnePass& clustering() const { return clustering_; }
  const Values& factors() const { return factors_; }
  // A uniform sample of all rows so far. An update moves the factors, so a stream's threshold
  // must come from scoring these again.
  const Matrix& sample() const { return sample_; }

  // Alarms go by falling score, a cluster's all together, until they are `outlier_share`
  // of `scores`. A cluster that would take them past twice that raises none; if it is the
  // first, its fringe is.
  double threshold(double outlier_share, ValueSpan scores) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("clustering", clustering_)("factors", factors_)("sample", sample_);
  }
  void restore();

 private:
  Values score_rows(RowsView rows, Context& context) const override;
  double factor_from(ValueSpan distances) const;

  cluster::OnePass clustering_;
  Values factors_;
  Matrix sample_;
  double rows_ = 0;
};

// Each row's score from clusters that were grown, from `empty`, on the other folds' clipped rows.
Values cross_fitted_cbod(const cluster::OnePass& empty, RowsView clipped, std::uint64_t seed,
                         Context& context);

}  // namespace outskirts::detectors
