// The local outlier factor (Breunig, Kriegel, Ng and Sander, 2000) in a kernel's feature space.
//
// k counts distinct locations other than the row's own, and a neighbourhood holds every row
// within the k-th, so copies and ties need no epsilon. Memory is O(locations * k).
#pragma once

#include "outskirts/base/scorer.hpp"
#include "outskirts/neighbors/neighbor_index.hpp"
#include "outskirts/pairwise/kernel.hpp"

namespace outskirts::neighbors {

struct LofOptions {
  std::size_t k = 20;
  pairwise::Kernel kernel;  // RBF or linear, whose distances rise with Euclidean distance
  double tie_tolerance = 0;

  template <class Archive>
  void fields(Archive& archive) {
    archive("k", k)("kernel", kernel)("tie_tolerance", tie_tolerance);
  }
  void restore() const;
};

class LocalOutlierFactor : public Scorer {
 public:
  // Each training row is left out of its own neighbourhood.
  static Fitted<LocalOutlierFactor> fit(RowsView rows, const LofOptions& options, Context& context);

  std::size_t columns() const override { return index_.columns(); }

  template <class Archive>
  void fields(Archive& archive) {
    archive("options", options_)("index", index_)("k_distances", k_distances_)("reaches", reaches_);
  }
  void restore() const;

 private:
  Values score_rows(RowsView rows, Context& context) const override;

  LofOptions options_;
  NeighborIndex index_;
  Values k_distances_, reaches_;  // per location, in feature space
};

// For each location, the Euclidean radius whose feature-space length is its mean reach.
Values reach_radii(const NeighborIndex& index, const LofOptions& options, Context& context);

}  // namespace outskirts::neighbors
