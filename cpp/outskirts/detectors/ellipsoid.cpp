#include "outskirts/detectors/ellipsoid.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/selection.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::detectors {
namespace {

constexpr std::size_t kSampleRows = 2001;
constexpr double kPartVarianceShare = 1e-6;

struct ColumnGrain {
  double variance = 0;  // robust; 0 only if the column is constant
  double rounding = 0;
};

ColumnGrain grain_of(Values cells) {
  const double count = cells.size(), variance = square(deviation(cells));
  const double median = nth_lowest(cells, cells.size() / 2);
  std::erase(cells, median);
  if (cells.empty()) return {};
  for (double& cell : cells) cell = std::abs(cell - median);
  // The more cells tie at the median, the wider the band of values that the tie stands for.
  const double step = quantile(cells, (count - cells.size() - 1) / count / 2);
  const bool has_ties = cells.size() + 1 < count;
  return {std::min(variance, square(kDeviationsPerMedianGap * quantile(cells, 0.5))),
          has_ties ? std::min(variance, square(step) / 12) : 0};
}

}  // namespace

Ridge Ridge::choose(RowsView rows, std::optional<double> fixed, bool parts, Context& context) {
  require_square_fits(rows.columns);
  require(!fixed || (*fixed >= 0 && *fixed <= kMaxMagnitude), "reg_covar must be from 0 to 1e150.");
  std::vector<ColumnGrain> grains(rows.columns);
  const Indices sample = spread_indices(rows.rows, kSampleRows);
  parallel_for(rows.columns, block_for(25.0 * sample.size()), context,
               [&](std::size_t begin, std::size_t end) {
                 for (std::size_t c = begin; c < end; ++c) {
                   grains[c] = grain_of(column_values(rows, c, sample));
                   if (grains[c].variance > 0) continue;
                   grains[c] = grain_of(column_values(rows, c, all_indices(rows.rows)));
                 }
               });
  Values variances;
  for (const ColumnGrain& grain : grains) {
    if (grain.variance > 1e-280) variances.push_back(grain.variance);
  }
  const double typical = variances.empty() ? 1 : quantile(variances, 0.5);
  Ridge ridge{{}, !fixed};
  for (const ColumnGrain& grain : grains) {
    const double variance = grain.variance > 1e-280 ? grain.variance : typical;
    const double automatic = parts ? grain.rounding + kPartVarianceShare * variance : 0;
    ridge.floors.push_back(std::max(fixed.value_or(automatic), kLeastVarianceShare * variance));
  }
  return ridge;
}

Matrix Ridge::added_to(Moments moments) const {
  const double share = shrinks ? square(std::min(floors.size() / moments.weight, 1.0)) : 0;
  Matrix covariance = std::move(moments.covariance);
  for (std::size_t c = 0; c < floors.size(); ++c) {
    // The last term keeps the condition number within what a factorisation can bear.
    covariance[c][c] += std::max(floors[c] + share * covariance[c][c], 1e-11 * covariance[c][c]);
  }
  return covariance;
}

Ellipsoid::Ellipsoid(Values mean, const Matrix& covariance, Context& context)
    : centre(std::move(mean)), whitener(inverse_cholesky(covariance, context)) {
  for (std::size_t c = 0; c < centre.size(); ++c) log_determinant -= 2 * std::log(whitener[c][c]);
}

void Ellipsoid::restore() const {
  require(!centre.empty() && whitener.rows == centre.size() && whitener.columns == centre.size() &&
              std::abs(log_determinant) <= kMaxMagnitude,
          "An ellipsoid's parts do not fit together.");
}

Values Ellipsoid::distances(const pairwise::RowRuns& rows, Context& context) const {
  Values found(round_up(rows.rows(), pairwise::kRunRows));
  rows.for_each(1, context,
                [&](auto& run) { run.whitened_norms(centre, whitener, &found[run.begin]); });
  found.resize(rows.rows());
  return found;
}

Removal::Removal(double share, double distance, double inflation)
    : kept(std::max(1 - share, 1e-12)),
      pull(inflation * share / kept),
      shrinkage(std::max(1 - pull * distance, 1e-12)) {}

double Removal::distance_after(double distance) const {
  return std::min(distance / (kept * shrinkage), simd::kLargestNorm);
}

}  // namespace outskirts::detectors
