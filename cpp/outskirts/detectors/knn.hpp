// The distance to the k-th nearest row (Ramaswamy, Rastogi and Shim, 2000), or the mean distance
// to the k nearest (Angiulli and Pizzuti, 2002). The search is exact, and copies count.
#pragma once

#include "outskirts/base/scorer.hpp"
#include "outskirts/neighbors/neighbor_index.hpp"
#include "outskirts/pairwise/affine_map.hpp"

namespace outskirts::detectors {

struct KnnOptions {
  std::size_t k = 20;  // all rows, if there are fewer
  bool averages = true;
  bool mahalanobis = false;

  template <class Archive>
  void fields(Archive& archive) {
    archive("k", k)("averages", averages)("mahalanobis", mahalanobis);
  }
  void restore() const;
};

class Knn : public Scorer {
 public:
  // Each training row is left out of its neighbours, and of the covariance that measures the
  // distances to them.
  static Fitted<Knn> fit(RowsView rows, const KnnOptions& options, Context& context);

  std::size_t columns() const override { return index_.columns(); }

  template <class Archive>
  void fields(Archive& archive) {
    archive("options", options_)("index", index_)("whitening", whitening_);
  }
  void restore() const;

 private:
  Values score_rows(RowsView rows, Context& context) const override;
  double summary(std::span<neighbors::Neighbor> found, std::size_t skipped) const;

  KnnOptions options_;
  neighbors::NeighborIndex index_;
  pairwise::AffineMap whitening_;
};

}  // namespace outskirts::detectors
