// An error-aware kernel density in one subspace, compressed into micro-clusters (after Aggarwal
// and Yu, 2008).
//
// Each row adds a Gaussian of variance h² + its error², with h from Silverman's rule. The rows of
// a micro-cluster are replaced by one Gaussian with their mean and variance, so a density costs
// O(micro-clusters) however many rows there are. Cells are in spreads, as Beliefs are.
#pragma once

#include <array>

#include "outskirts/base/random.hpp"
#include "outskirts/pairwise/panels.hpp"
#include "outskirts/uncertain/subspace_search.hpp"

namespace outskirts::uncertain {

inline constexpr std::size_t kMaxMicroClusters = 4096;

using Point = std::array<double, kMaxDimensions>;

// Training rows as the summaries take them.
struct Cloud {
  Matrix means, variances;
};

class MicroClusters {
 public:
  // A Gaussian, as log₂ density = height − Σ precision (x − mean)².
  struct Bump {
    double height;
    Point means, precisions;
  };
  // A training row's micro-cluster, and what remains of it without the row.
  struct LeftOut {
    Index cluster;
    Bump rest;
  };

  MicroClusters() = default;
  // The seeds are drawn from the `sample` rows. With no more rows than `most`, the density is
  // exact.
  MicroClusters(const Cloud& cloud, Indices columns, IndexSpan sample, std::size_t most,
                Random random, Context& context);

  const Indices& columns() const { return columns_; }
  std::size_t size() const { return counts_.size(); }
  Point project(const double* row) const;
  // Only for the cloud that it was built from, and not after loading.
  LeftOut leave_out(const Cloud& cloud, Index row) const;
  // Natural logarithms. `ones` is scratch: a 1 for each micro-cluster, and kPanelRows more.
  void log_densities(std::span<const Point> points, const LeftOut* left_out, double* ones,
                     double* out) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("columns", columns_)("counts", counts_)("means", means_)("variances", variances_);
  }
  void restore();

 private:
  void choose_seeds(const Cloud& cloud, IndexSpan sample, std::size_t most, Random& random,
                    Context& context);
  Bump bump_of(double count, const double* means, const double* variances) const;
  double log2_height(const Bump& bump, const Point& point) const;
  double far_log_density(const Point& point, const LeftOut* left_out) const;

  Indices columns_;
  Values counts_;
  Matrix means_, variances_;  // variances include the rows' errors, but not h

  pairwise::DistancePanels seeds_;
  double rows_ = 0, squared_bandwidth_ = 1;
  std::array<double, 2> log_totals_{};  // of all rows, and of all but one
  std::vector<Bump> bumps_;
  pairwise::Panels panels_;
};

}  // namespace outskirts::uncertain
