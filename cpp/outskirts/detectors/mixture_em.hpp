// Fitting a mixture of Gaussians by EM (Dempster, Laird and Rubin, 1977), from k-means starts.
#pragma once

#include <cmath>
#include <limits>

#include "outskirts/base/random.hpp"
#include "outskirts/detectors/ellipsoid.hpp"

namespace outskirts::detectors {

struct MixtureOptions {
  std::optional<std::size_t> components;  // by default, the count of lowest BIC
  std::size_t most_components = 10;
  double least_share = 0.05;  // or half an equal share, if that is less
  std::optional<double> fixed_ridge;
  std::size_t starts = 3, most_steps = 100;
  double tolerance = 1e-3;  // on the gain in mean log-likelihood
  std::uint64_t seed = 0;
};

namespace mixture {

using pairwise::kRunRows;
using pairwise::RowRuns;

inline constexpr std::size_t kMostComponents = 1000;
inline constexpr double kLeastWeight = 1e-6;

struct Component {
  Moments moments;
  Ellipsoid shape;

  template <class Archive>
  void fields(Archive& archive) {
    archive("moments", moments)("shape", shape);
  }
};

using Components = std::vector<Component>;

double total_weight(const Components& components, IndexSpan picks);
// The log of the weighted density at the centre.
double log_peak(const Ellipsoid& shape, double share);

// The log of a sum of exponentials for each row of a run, as peak + log(total).
struct LogSums {
  double peaks[kRunRows], totals[kRunRows];

  // Replaces the terms by their shares.
  LogSums(double* terms, std::size_t count) {
    simd::kernels().soft_max(terms, count, peaks, totals);
  }
  double at(std::size_t row) const { return peaks[row] + std::log(totals[row]); }
  double sum_of_first(std::size_t rows) const {
    double total = 0;
    // Totals run from 1 to kMostComponents, so one logarithm can serve many.
    for (std::size_t row = 0; row < rows;) {
      double product = 1;
      for (const std::size_t end = std::min(rows, row + 64); row < end; ++row) {
        total += peaks[row];
        product *= totals[row];
      }
      total += std::log(product);
    }
    return total;
  }
};

// The E step for one run, among the picked components.
LogSums share_out(const Components& components, IndexSpan picks, RowRuns::Run& run, double* shares);

struct Expectation {
  std::vector<Moments> moments;
  double log_likelihood;
};

Expectation expect(const Components& components, const RowRuns& rows, Context& context);
// The M step. Components that have lost their rows are dropped.
Components maximise(std::vector<Moments> found, const Ridge& ridge, Context& context);

struct Solution {
  Components components;
  double log_likelihood = -std::numeric_limits<double>::infinity();
  std::size_t steps = 0;
  bool converged = false;

  double criterion(std::size_t rows, std::size_t columns) const {
    const double parameters = components.size() * (columns + 1.0) * (columns + 2.0) / 2 - 1;
    return parameters * std::log(rows) - 2 * log_likelihood;
  }
};

class Fitter {
 public:
  Fitter(RowsView rows, const MixtureOptions& options, const Ridge& ridge, Context& context)
      : rows_(rows), runs_(rows, context), options_(options), ridge_(ridge), context_(context) {}

  const RowRuns& runs() const { return runs_; }

  Solution improve(Components components) const;
  Solution best_of(std::size_t count) const;
  // Tries rising counts, and appends each one's BIC.
  Solution by_criterion(Values& criteria) const;

 private:
  Components from_kmeans(std::size_t count, Random random) const;

  RowsView rows_;
  RowRuns runs_;
  const MixtureOptions& options_;
  const Ridge& ridge_;
  Context& context_;
};

}  // namespace mixture
}  // namespace outskirts::detectors
