// Kernel k-means with a k-means++ start (Arthur and Vassilvitskii, 2007).
//
// Exact up to `max_landmarks` rows. Past that, a random sample of that size is clustered and
// every row joins the nearest of its centres: O(landmarks²) memory, O(rows * landmarks) time.
#pragma once

#include <cstdint>

#include "outskirts/pairwise/kernel_panels.hpp"

namespace outskirts::cluster {

struct KernelKMeansOptions {
  std::size_t clusters = 8;
  pairwise::Kernel kernel;
  std::size_t starts = 3;
  std::size_t max_iterations = 100;
  std::size_t max_landmarks = 2000;
  std::uint64_t seed = 0;
};

struct Assignment {
  Indices labels;
  double inertia = 0;  // the summed squared distance of each row to its own centre
};

class KernelKMeans {
 public:
  KernelKMeans() = default;
  // Finds fewer clusters than asked where there are fewer distinct rows.
  KernelKMeans(RowsView rows, const KernelKMeansOptions& options, Context& context);

  Assignment assign(RowsView rows, Context& context) const;
  std::size_t clusters() const { return centre_norms_.size(); }
  std::size_t iterations() const { return iterations_; }

  template <class Archive>
  void fields(Archive& archive) {
    archive("space", space_)("landmarks", landmarks_)("labels", labels_);
    archive("centre_norms", centre_norms_)("iterations", iterations_);
  }
  void restore();

 private:
  pairwise::KernelSpace space_;
  Matrix landmarks_;
  Indices labels_;
  Values centre_norms_;
  std::size_t iterations_ = 0;

  std::vector<pairwise::KernelExpansion<double>> centres_;
};

}  // namespace outskirts::cluster
