// (δ, η)-outliers among uncertain rows; our formulation, after Aggarwal and Yu (2008).
//
// A row's η-probability in a subspace is the share of its error distribution where the density is
// at least η. The row is an outlier there if that is below δ: that is, if even the (1 − δ)-quantile
// of the density over its error distribution is below η. It stands out most where its margin,
// log(η / that quantile) / √dimensions, is largest. Its score is 1 − its η-probability there, with
// ties broken by the margin.
//
// O(rows * subspaces * micro-clusters) time.
#pragma once

#include "outskirts/base/scorer.hpp"
#include "outskirts/uncertain/column_prior.hpp"
#include "outskirts/uncertain/micro_clusters.hpp"

namespace outskirts::uncertain {

struct DensityOptions {
  double delta;
  double eta;  // as a quantile of the training rows' densities
  std::size_t max_dimensions, max_subspaces, micro_clusters, draws;
  std::uint64_t seed;
};

struct Assessments {
  Values scores;
  Indices subspaces;     // where each row stands out most
  Values probabilities;  // its η-probability there
};

class DensityOutliers : public Scorer {
 public:
  // Looks at `columns` only. Each training row is left out of the densities that judge it.
  static std::pair<DensityOutliers, Assessments> fit(const UncertainRows& rows, IndexSpan columns,
                                                     const DensityOptions& options,
                                                     Context& context);

  std::size_t columns() const override { return columns_; }
  std::vector<Indices> subspaces() const;
  Assessments assess(const UncertainRows& rows, Context& context) const {
    return assess(rows, nullptr, context);
  }
  // The density of a subspace at exact rows, divided by its η.
  Values relative_density(std::size_t subspace, RowsView rows, Context& context) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("columns", columns_)("priors", priors_)("densities", densities_);
    archive("log_etas", log_etas_)("delta", delta_)("draw_count", draw_count_);
  }
  void restore();

 private:
  class Judge;

  Values score_rows(RowsView rows, Context& context) const override;
  Assessments assess(const UncertainRows& rows, const Cloud* own, Context& context) const;

  std::size_t columns_ = 0;
  std::vector<ColumnPrior> priors_;
  std::vector<MicroClusters> densities_;  // their columns count among the priors
  Values log_etas_;
  double delta_ = 0;
  std::size_t draw_count_ = 0;

  std::size_t most_clusters_ = 0;
  // Per shape and number of dimensions: draws of deviation 1, the most central first.
  std::array<std::array<std::vector<Point>, kMaxDimensions>, 2> draws_;
};

}  // namespace outskirts::uncertain
