#include "outskirts/detectors/covariance_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/selection.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::detectors {
namespace {

using pairwise::RowRuns;

constexpr std::size_t kSampleRows = 1500, kMostStarts = 200, kFinalists = 5, kMostSteps = 100;
constexpr double kKeptShare = 0.975;

double chi_squared_share_below(double value, std::size_t freedom) {
  const double half = value / 2;
  double order = freedom % 2 ? 0.5 : 0, share = freedom % 2 ? std::erf(std::sqrt(half)) : 1;
  double log_gamma = freedom % 2 ? std::log(std::numbers::pi / 4) / 2 : 0;  // of order + 1
  for (; 2 * order < freedom; log_gamma += std::log(++order)) {
    share -= std::exp(order * std::log(half) - half - log_gamma);
  }
  return share;
}

double chi_squared_quantile(double share, std::size_t freedom) {
  double low = 0, high = 2.0 * freedom + 20;
  for (int step = 0; step < 50; ++step) {
    const double middle = (low + high) / 2;
    (chi_squared_share_below(middle, freedom) < share ? low : high) = middle;
  }
  return high;
}

// Fits the rows whose `distances` are at most `limit`, so equal rows are never split.
CovarianceFit fit_within(const RowRuns& rows, const Values& distances, double limit,
                         const Values& near, double inflation, const Ridge& ridge,
                         Context& context) {
  Moments moments = std::move(rows.moments({near}, context, [&](auto& run, double* weights) {
    for (std::size_t i = 0; i < run.count; ++i) weights[i] = distances[run.begin + i] <= limit;
  })[0]);
  for (double& cell : moments.covariance.cells) cell *= inflation;
  const double weight = moments.weight;
  Values mean = std::move(moments.mean);
  Matrix covariance = ridge.added_to(std::move(moments));
  CovarianceFit fit{Ellipsoid(std::move(mean), covariance, context),
                    std::move(covariance),
                    distances,
                    {},
                    inflation};
  for (double& share : fit.shares) share = (share <= limit) / weight;
  fit.distances = fit.shape.distances(rows, context);
  return fit;
}

class Concentrator {
 public:
  Concentrator(const RowRuns& rows, double fraction, const Ridge& ridge, Context& context)
      : rows_(rows),
        last_(std::clamp<std::size_t>(std::ceil(fraction * rows.rows() - 1e-6), 2, rows.rows()) -
              1),
        ridge_(ridge),
        context_(context) {}

  // Each step refits to the nearest rows, which lowers the determinant.
  CovarianceFit from(const Ellipsoid& start, std::size_t most_steps) const {
    CovarianceFit fit = step(start.distances(rows_, context_), start.centre);
    for (std::size_t steps = 1; steps < most_steps; ++steps) {
      CovarianceFit next = step(fit.distances, fit.shape.centre);
      const double gain = fit.shape.log_determinant - next.shape.log_determinant;
      if (gain > 0) fit = std::move(next);
      if (!(gain > 1e-5 * rows_.columns())) break;
    }
    return fit;
  }

 private:
  CovarianceFit step(const Values& distances, const Values& centre) const {
    const double limit = nth_lowest(Values(distances), last_);
    return fit_within(rows_, distances, limit, centre, 1, ridge_, context_);
  }

  const RowRuns& rows_;
  std::size_t last_;
  const Ridge& ridge_;
  Context& context_;
};

// The columns' medians and their median distances from them, with no correlation.
Ellipsoid median_start(RowsView rows, const Ridge& ridge) {
  Ellipsoid start;
  start.whitener = Matrix(rows.columns, rows.columns);
  for (std::size_t c = 0; c < rows.columns; ++c) {
    Values cells = column_values(rows, c, spread_indices(rows.rows, kSampleRows));
    start.centre.push_back(quantile(cells, 0.5));
    for (double& cell : cells) cell = square(cell - start.centre[c]);
    std::erase(cells, 0.0);
    start.whitener[c][c] = 1 / std::sqrt(quantile(cells, 0.5) + ridge.floors[c]);
  }
  return start;
}

Ellipsoid best_start(RowsView rows, double fraction, const Ridge& ridge, std::uint64_t seed,
                     Context& context) {
  const std::size_t columns = rows.columns;
  const Matrix sample =
      gather(rows, Random(seed).sample(rows.rows, std::max(kSampleRows, 10 * columns)));
  const RowRuns runs(sample, context);
  const Concentrator concentrator(runs, fraction, ridge, context);
  // With many columns, a random subset is seldom free of outliers, and each start costs more.
  const std::size_t random_starts = std::min(kMostStarts, 50'000 / (columns * columns));
  std::vector<Ellipsoid> found(2 + random_starts);
  const auto for_each_found = [&](auto work) {
    parallel_for(found.size(), 1, context, [&](std::size_t i, std::size_t) { work(i); });
  };
  const auto keep_best = [&](std::size_t count) {
    std::ranges::stable_sort(found, {}, &Ellipsoid::log_determinant);
    found.resize(count);
  };
  const auto start = [&](std::size_t i) {
    if (i == 0) return median_start(sample, ridge);
    const Indices picks = Random(seed, i).sample(sample.rows, i == 1 ? sample.rows : columns + 1);
    Moments moments = moments_of(gather(sample, picks), {}, context);
    moments.weight = sample.rows;  // shrinking a small subset's correlations would blind it
    return Ellipsoid(moments, ridge, context);
  };
  for_each_found([&](std::size_t i) { found[i] = concentrator.from(start(i), 2).shape; });
  keep_best(std::min(kFinalists, found.size() - 1));
  if (found.size() > 1) {
    for_each_found(
        [&](std::size_t i) { found[i] = concentrator.from(found[i], kMostSteps).shape; });
    keep_best(1);
  }
  return std::move(found[0]);
}

}  // namespace

Values CovarianceFit::left_out_distances() const {
  Values found(distances.size());
  for (std::size_t i = 0; i < found.size(); ++i) found[i] = without(i).distance_after(distances[i]);
  return found;
}

CovarianceFit fit_covariance(RowsView rows, const CovarianceOptions& options, Context& context) {
  require_rows(rows, 2);
  const Progress progress(context, "fitting the covariance", 1);
  const Ridge ridge = Ridge::choose(rows, options.fixed_ridge, options.robust, context);
  const RowRuns runs(rows, context);
  if (!options.robust) {
    return fit_within(runs, Values(rows.rows), 0, column_means(rows, {}, context), 1, ridge,
                      context);
  }
  const double fraction = options.support_fraction.value_or(
      std::min(0.75, (rows.rows + rows.columns + 1) / (2.0 * rows.rows)));
  require(fraction >= 0.5 && fraction <= 1, "support_fraction must be from 0.5 to 1.");
  const Concentrator concentrator(runs, fraction, ridge, context);
  // A support of fewer rows than columns fits its own members so well that it never changes.
  const CovarianceFit raw =
      fraction * rows.rows <= rows.columns
          ? concentrator.from(median_start(rows, ridge), 1)
          : concentrator.from(best_start(rows, fraction, ridge, options.seed, context), kMostSteps);

  // Left-out distances put the rows inside and outside the support on one footing.
  const Values distances = raw.left_out_distances();
  const double cut = chi_squared_quantile(kKeptShare, rows.columns);
  const double scale = quantile(distances, 0.5) / chi_squared_quantile(0.5, rows.columns);
  const double inflation = kKeptShare / chi_squared_share_below(cut, rows.columns + 2);
  return fit_within(runs, distances, cut * std::max(scale, 1.0), raw.shape.centre, inflation, ridge,
                    context);
}

}  // namespace outskirts::detectors
