// One-pass clustering of numeric and categorical columns; our formulation, after Jiang and An
// (2008).
//
// Each row joins the nearest cluster within `radius`, or opens a new one. Once there are
// `max_clusters`, it joins the nearest. O(rows * clusters * columns) time; memory for the
// summaries only. The result depends on row order, as in the paper.
#pragma once

#include <cstdint>
#include <map>

#include "outskirts/pairwise/panels.hpp"

namespace outskirts::cluster {

inline constexpr std::size_t kMostClusters = 10'000;

struct OnePassOptions {
  double radius = 0;
  std::size_t max_clusters = 1000;
  Indices categorical;  // columns whose cells are category codes

  template <class Archive>
  void fields(Archive& archive) {
    archive("radius", radius)("max_clusters", max_clusters)("categorical", categorical);
  }
};

// The mean distance between sampled pairs of rows, less a quarter of its deviation. The few
// pairs over five times the ninth decile apart are left out, and two categories that differ add 2/3
// to the sum of squares.
double default_radius(RowsView rows, IndexSpan categorical, std::uint64_t seed);

// Distances are root mean squares over the columns.
class OnePass {
 public:
  OnePass() = default;
  OnePass(std::size_t columns, OnePassOptions options);

  // Returns each row's cluster.
  Indices add(RowsView rows, Context& context);

  std::size_t columns() const { return centroids_.columns; }
  std::size_t clusters() const { return sizes_.size(); }
  double radius() const { return options_.radius; }
  const Values& sizes() const { return sizes_; }
  // Categorical columns hold 0.

  Indices nearest(RowsView rows, Context& context) const;
  // From one cluster to each.
  Values cluster_distances(Index cluster) const;

  // One thread's buffers for measuring rows against the clusters.
  class Probe {
   public:
    explicit Probe(const OnePass& clustering) : clustering_(clustering) {}
    // The nearest cluster, with the distance to it.
    std::pair<Index, double> nearest(const double* row);
    ValueSpan distances(const double* row);

   private:
    const double* numeric_part(const double* row);
    void sum_squares(const double* row);

    const OnePass& clustering_;
    Values numeric_, sums_;
  };

  template <class Archive>
  void fields(Archive& archive) {
    archive("options", options_)("sizes", sizes_)("centroids", centroids_)("tallies", tallies_);
  }
  void restore();

 private:
  enum TallyField { kColumn, kCategory, kCluster, kCount, kTallyFields };

  void open_cluster(const double* row);
  void join(Index cluster, const double* row);
  void index_tally(Index tally);
  IndexSpan tallies_of(Index column, double category) const;

  OnePassOptions options_;
  Values sizes_;
  Matrix centroids_;
  Matrix tallies_;  // a row for each category that a cluster has seen

  pairwise::DistancePanels panels_;
  std::map<std::pair<Index, double>, Indices> tallies_by_category_;
  std::vector<Indices> tallies_by_cluster_;
};

}  // namespace outskirts::cluster
