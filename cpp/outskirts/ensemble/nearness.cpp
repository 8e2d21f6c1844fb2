#include "outskirts/ensemble/nearness.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"

namespace outskirts::ensemble {
namespace {

using neighbors::RowSamples;

constexpr std::size_t kBlockRows = 512;

}  // namespace

Nearness::Nearness(RowsView rows, const detectors::ExampleWeights& weights,
                   const NearnessOptions& options, std::uint64_t seed)
    : softening_(options.softening / pairwise::default_gamma(rows)),
      remoteness_(options.remoteness) {
  Random random(seed);
  const auto samples = [&](const Values& of, std::size_t size) {
    return RowSamples(rows, random.weighted(of, size * RowSamples::kStep), RowSamples::kStep);
  };
  const double flags = std::ranges::count_if(weights.outlier, [](double w) { return w > 0; });
  normal_ = samples(weights.normal, options.sample_rows);
  flagged_ = samples(weights.outlier, std::clamp<std::size_t>(options.flagged_share * flags, 2,
                                                              options.sample_rows));
}

Values Nearness::mean_logs(const RowSamples& samples, GridView rows) const {
  // This many single-precision squares multiply without overflow, and share a logarithm.
  constexpr std::size_t kFactors = 8;
  const std::vector<float> squares = samples.nearest(rows);
  Values means(rows.rows);
  for (std::size_t first = 0; first < squares.size(); first += kFactors) {
    double product = 1;
    for (std::size_t i = 0; i < kFactors; ++i) product *= squares[first + i] + softening_;
    means[first / samples.count()] += std::log(product) / samples.count();
  }
  return means;
}

Values Nearness::score_grid(GridView rows, Context& context) const {
  Values scores(rows.rows);
  parallel_for(rows.rows, kBlockRows, context, [&](std::size_t begin, std::size_t end) {
    const Values to_normal = mean_logs(normal_, rows.slice(begin, end));
    const Values to_flagged = mean_logs(flagged_, rows.slice(begin, end));
    for (std::size_t i = 0; i < end - begin; ++i) {
      scores[begin + i] = remoteness_ * to_normal[i] - to_flagged[i];
    }
  });
  return scores;
}

}  // namespace outskirts::ensemble
