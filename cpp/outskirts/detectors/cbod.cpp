#include "outskirts/detectors/cbod.hpp"

#include <algorithm>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::detectors {
namespace {

double fringe_term(double distance, double radius) {
  return 1e-9 * std::max(distance - radius / 2, 0.0);
}

}  // namespace

Cbod::Cbod(cluster::OnePass clustering, Context& context)
    : clustering_(std::move(clustering)), factors_(clustering_.clusters()) {
  restore();
  const std::size_t block = block_for(1.0 * factors_.size() * columns());
  parallel_for(factors_.size(), block, context, [&](std::size_t begin, std::size_t end) {
    for (Index cluster = begin; cluster < end; ++cluster) {
      Values distances = clustering_.cluster_distances(cluster);
      distances[cluster] = 0;
      factors_[cluster] = factor_from(distances);
    }
  });
}

void Cbod::restore() {
  require(!factors_.empty() && factors_.size() == clustering_.clusters(),
          "CBOD needs at least one cluster, and a factor for each.");
  rows_ = sum(clustering_.sizes());
}

double Cbod::factor_from(ValueSpan distances) const {
  return dot(distances.data(), clustering_.sizes().data(), distances.size()) / rows_;
}

double Cbod::threshold(double outlier_share, ValueSpan scores) const {
  require(outlier_share > 0 && outlier_share < 1, "outlier_share must be between 0 and 1.");
  require_finite(scores, "scores");
  const Indices order = ascending_order(factors_);
  const double wanted = outlier_share * rows_;
  std::size_t rank = order.size() - 1;
  for (double held = 0; rank > 0 && held < wanted; --rank) {
    held += clustering_.sizes()[order[rank]];
    if (held > std::max(2 * wanted, 1.0)) break;
  }
  const double factor = factors_[order[rank]];
  const double past_fringe = factor + fringe_term(clustering_.radius(), clustering_.radius());
  if (rank + 1 < order.size()) return past_fringe;
  return std::clamp(quantile({scores.begin(), scores.end()}, 1 - outlier_share), factor,
                    past_fringe);
}

Values Cbod::score_rows(RowsView rows, Context& context) const {
  Values scores(rows.rows);
  Progress progress(context, "scoring", rows.rows);
  const std::size_t block = block_for(30 + 0.1 * factors_.size() * columns());
  parallel_for(rows.rows, block, context, [&](std::size_t begin, std::size_t end) {
    cluster::OnePass::Probe probe(clustering_);
    for (std::size_t row = begin; row < end; ++row) {
      const auto [cluster, distance] = probe.nearest(rows[row]);
      scores[row] = distance <= clustering_.radius()
                        ? factors_[cluster] + fringe_term(distance, clustering_.radius())
                        : factor_from(probe.distances(rows[row]));
    }
    progress.advance(end - begin);
  });
  return scores;
}

}  // namespace outskirts::detectors
