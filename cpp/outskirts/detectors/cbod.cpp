#include "outskirts/detectors/cbod.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/selection.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/validation/cross_fit.hpp"

namespace outskirts::detectors {
namespace {

constexpr std::size_t kSampleRows = 1000;

double fringe_term(double distance, double radius) {
  return 1e-9 * std::max(distance - radius / 2, 0.0);
}

}  // namespace

Cbod::Cbod(cluster::OnePass clustering, RowsView sample, RowsView added, Context& context)
    : clustering_(std::move(clustering)), factors_(clustering_.clusters()), sample_(sample) {
  restore();
  require_columns(added, columns());
  require(rows_ >= added.rows, "The clustering has not seen the added rows.");
  for (std::size_t row = 0; row < added.rows; ++row) {
    const auto seen = static_cast<std::uint64_t>(rows_) - added.rows + row + 1;
    if (sample_.rows < kSampleRows) {
      sample_.append(added[row]);
    } else if (const std::uint64_t slot = mix_bits(seen) % seen; slot < kSampleRows) {
      std::copy_n(added[row], columns(), sample_[slot]);
    }
  }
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
  require(rows_ < 1e18 && sample_.columns == columns(), "CBOD's sizes disagree.");
  require_finite(sample_);
  require_finite(factors_, "The factors");
}

double Cbod::factor_from(ValueSpan distances) const {
  return dot(distances.data(), clustering_.sizes().data(), distances.size()) / rows_;
}

double Cbod::threshold(double outlier_share, ValueSpan scores) const {
  require(outlier_share > 0 && outlier_share < 1, "outlier_share must be between 0 and 1.");
  require_finite(scores, "scores");
  require(!scores.empty(), "A threshold needs at least one score.");
  const double wanted = outlier_share * scores.size();
  const std::size_t rank = scores.size() - std::max(std::lround(std::ceil(wanted - 1e-9)), 1L);
  // The scores of that row's cluster or, if it is in none, just its own.
  const double border = nth_lowest(Values(scores.begin(), scores.end()), rank);
  const double fringe = fringe_term(clustering_.radius(), clustering_.radius());
  double low = border, high = border;
  for (double factor : factors_) {
    if (border < factor || border > factor + fringe) continue;
    low = std::min(low, factor);
    high = std::max(high, factor + fringe);
  }
  double next_lower = -1, held = 0, above = 0;
  for (double score : scores) {
    if (score < low) next_lower = std::max(next_lower, score);
    held += score >= low;
    above += score > high;
  }
  // Halfway down, which clears the fringe of the next cluster for rows yet to come.
  if (held <= std::max(2 * wanted, 1.0) && next_lower >= 0) return (next_lower + low) / 2;
  return above > 0 ? high : border;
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

Values cross_fitted_cbod(const cluster::OnePass& empty, RowsView clipped, std::uint64_t seed,
                         Context& context) {
  require_rows(clipped, 2);
  return validation::cross_fitted_scores(clipped, seed, context, [&](const Indices& picks) {
    const Matrix part = gather(clipped, picks);
    cluster::OnePass clustering = empty;
    clustering.add(part, context);
    return Cbod(std::move(clustering), clipped.slice(0, 0), part, context);
  });
}

}  // namespace outskirts::detectors
