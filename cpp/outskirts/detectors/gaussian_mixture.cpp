#include "outskirts/detectors/gaussian_mixture.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/cluster/kmeans.hpp"

namespace outskirts::detectors {
namespace {

using pairwise::kRunRows;
using pairwise::RowRuns;
using Component = GaussianMixture::Component;
using Components = std::vector<Component>;

// Starts are compared on a sample, which is smaller when each count needs its own.
constexpr std::size_t kRowsForStarts = 100'000, kRowsForCounts = 20'000;
constexpr std::size_t kPatience = 2, kMostComponents = 1000;
constexpr double kLeastWeight = 1e-6;

double total_weight(const Components& components, IndexSpan picks) {
  double total = 0;
  for (Index pick : picks) total += components[pick].moments.weight;
  return total;
}

// The log of the weighted density at the centre.
double log_peak(const Ellipsoid& shape, double share) {
  return std::log(share) -
         (shape.log_determinant + shape.centre.size() * std::log(2 * std::numbers::pi)) / 2;
}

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
LogSums share_out(const Components& components, IndexSpan picks, RowRuns::Run& run,
                  double* shares) {
  const double total = total_weight(components, picks);
  for (std::size_t k = 0; k < picks.size(); ++k) {
    const auto& [moments, shape] = components[picks[k]];
    const double peak = log_peak(shape, moments.weight / total);
    double* terms = shares + k * kRunRows;
    run.whitened_norms(shape.centre, shape.whitener, terms);
    for (std::size_t i = 0; i < kRunRows; ++i) terms[i] = peak - terms[i] / 2;
  }
  return {shares, picks.size()};
}

struct Expectation {
  std::vector<Moments> moments;
  double log_likelihood;
};

Expectation expect(const Components& components, const RowRuns& rows, Context& context) {
  std::vector<Values> centres;
  for (const Component& component : components) centres.push_back(component.shape.centre);
  const Indices all = all_indices(components.size());
  Values likelihoods(rows.rows() / kRunRows + 1);
  auto moments = rows.moments(centres, context, [&](auto& run, double* shares) {
    likelihoods[run.begin / kRunRows] =
        share_out(components, all, run, shares).sum_of_first(run.count);
  });
  return {std::move(moments), sum(likelihoods)};
}

// The M step. Components that have lost their rows are dropped.
Components maximise(std::vector<Moments> found, const Ridge& ridge, Context& context) {
  Components components;
  for (Moments& moments : found) {
    if (moments.weight < kLeastWeight) continue;
    context.poll();
    Ellipsoid shape(moments, ridge, context);
    components.push_back({std::move(moments), std::move(shape)});
  }
  require(!components.empty(), "X's values are too large to square. Rescale them.");
  return components;
}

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

  Solution improve(Components components) const {
    Solution solution{std::move(components)};
    while (true) {
      Expectation found = expect(solution.components, runs_, context_);
      const double gain = (found.log_likelihood - solution.log_likelihood) / rows_.rows;
      solution.log_likelihood = found.log_likelihood;
      solution.converged = std::abs(gain) <= options_.tolerance || solution.components.size() == 1;
      if (solution.converged || solution.steps == options_.most_steps) return solution;
      solution.components = maximise(std::move(found.moments), ridge_, context_);
      ++solution.steps;
    }
  }

  Solution best_of(std::size_t count) const {
    Solution best;
    for (std::size_t start = 0; start < (count == 1 ? 1 : options_.starts); ++start) {
      Solution next = improve(from_kmeans(count, Random(options_.seed, 1 + start)));
      if (start == 0 || next.log_likelihood > best.log_likelihood + 1e-9 * rows_.rows) {
        best = std::move(next);
      }
    }
    return best;
  }

  Solution by_criterion(Values& criteria) const {
    // A component needs more rows than columns to have a shape of its own.
    const std::size_t most =
        std::clamp<std::size_t>(rows_.rows / (2 * rows_.columns + 2), 1, options_.most_components);
    Progress progress(context_, "choosing components", most);
    Solution best;
    for (std::size_t count = 1, lowest = 0; count <= most && count <= lowest + 1 + kPatience;
         ++count, progress.advance()) {
      Solution next = best_of(count);
      criteria.push_back(next.criterion(rows_.rows, rows_.columns));
      if (count > 1 && !(criteria.back() < criteria[lowest])) continue;
      lowest = count - 1;
      best = std::move(next);
    }
    return best;
  }

 private:
  Components from_kmeans(std::size_t count, Random random) const {
    const cluster::KMeans found = cluster::kmeans(rows_, count, random, context_);
    const auto weigh = [&](auto& run, double* weights) {
      std::fill_n(weights, found.centres.size() * kRunRows, 0.0);
      for (std::size_t i = 0; i < run.count; ++i) {
        weights[found.labels[run.begin + i] * kRunRows + i] = 1;
      }
    };
    return maximise(runs_.moments(found.centres, context_, weigh), ridge_, context_);
  }

  RowsView rows_;
  RowRuns runs_;
  const MixtureOptions& options_;
  const Ridge& ridge_;
  Context& context_;
};

// `after` must be the M step from `before`, whose shares say how much of each row it holds.
Values left_out_scores(const Components& before, const Components& after, IndexSpan normal,
                       const RowRuns& rows, Context& context) {
  Values scores(rows.rows());
  const Indices all = all_indices(before.size());
  const double total = total_weight(after, normal);
  rows.for_each(4 * before.size(), context, [&](auto& run) {
    Values shares(before.size() * kRunRows), terms(normal.size() * kRunRows), held(run.count);
    share_out(before, all, run, shares.data());
    for (std::size_t k = 0; k < normal.size(); ++k) {
      const auto& [moments, shape] = after[normal[k]];
      const double peak = log_peak(shape, moments.weight / total);
      double* own = &terms[k * kRunRows];
      run.whitened_norms(shape.centre, shape.whitener, own);
      for (std::size_t i = 0; i < run.count; ++i) {
        const double share = shares[normal[k] * kRunRows + i];
        double change = 0;
        if (share > 1e-15) {
          const Removal removal(share / moments.weight, own[i]);
          change = (rows.columns() + 2) * std::log(removal.kept) - std::log(removal.shrinkage);
          own[i] = removal.distance_after(own[i]);
          held[i] += share;
        }
        own[i] = peak + (change - own[i]) / 2;
      }
    }
    const LogSums sums(terms.data(), normal.size());
    for (std::size_t i = 0; i < run.count; ++i) {
      scores[run.begin + i] = std::log(std::max(1 - held[i] / total, 1e-12)) - sums.at(i);
    }
  });
  return scores;
}

Moments merged(Moments old, const Moments& added) {
  const double share = added.weight / (old.weight + added.weight);
  Values gap = added.mean;
  for (std::size_t i = 0; i < gap.size(); ++i) {
    gap[i] -= old.mean[i];
    old.mean[i] += share * gap[i];
  }
  for (std::size_t i = 0; i < gap.size(); ++i) {
    for (std::size_t j = 0; j < gap.size(); ++j) {
      double& cell = old.covariance[i][j];
      cell += share * (added.covariance[i][j] - cell + (1 - share) * (gap[i] * gap[j]));
    }
  }
  old.weight += added.weight;
  return old;
}

}  // namespace

MixtureFit GaussianMixture::fit(RowsView rows, const MixtureOptions& options, Context& context) {
  require_rows(rows, 2);
  for (const std::size_t count : {options.components.value_or(1), options.most_components}) {
    require(count >= 1 && count <= kMostComponents, "A mixture takes 1 to 1,000 components.");
  }
  require(options.starts >= 1, "n_init must be at least 1.");
  MixtureFit fit;
  GaussianMixture& model = fit.model;
  model.ridge_ = Ridge::choose(rows, options.fixed_ridge, true, context);
  model.least_share_ = options.least_share;

  const Fitter whole(rows, options, model.ridge_, context);
  const auto search = [&](const Fitter& fitter) {
    return options.components ? fitter.best_of(*options.components)
                              : fitter.by_criterion(fit.criteria);
  };
  const std::size_t sample_rows =
      std::max(options.components ? kRowsForStarts : kRowsForCounts,
               20 * rows.columns * options.components.value_or(options.most_components));
  Solution solution;
  if (rows.rows <= sample_rows) {
    solution = search(whole);
  } else {
    const Matrix sample = gather(rows, Random(options.seed).sample(rows.rows, sample_rows));
    solution = whole.improve(search(Fitter(sample, options, model.ridge_, context)).components);
  }
  fit.steps = solution.steps + 1;
  fit.converged = solution.converged;

  // One more step, whose components must pair off with those before it.
  Components& before = solution.components;
  std::ranges::stable_sort(before, {}, [](const Component& each) { return -each.moments.weight; });
  while (true) {
    model.components_ =
        maximise(expect(before, whole.runs(), context).moments, model.ridge_, context);
    if (model.components_.size() == before.size()) break;
    before = model.components_;
  }
  model.restore();
  fit.training_scores =
      left_out_scores(before, model.components_, model.normal_components(), whole.runs(), context);
  return fit;
}

GaussianMixture GaussianMixture::extended(RowsView rows, Context& context) const {
  require_columns(rows, columns());
  require_rows(rows, 1);
  std::vector<Moments> moments = expect(components_, RowRuns(rows, context), context).moments;
  for (std::size_t k = 0; k < moments.size(); ++k) {
    moments[k] = merged(components_[k].moments, moments[k]);
  }
  GaussianMixture next;
  next.components_ = maximise(std::move(moments), ridge_, context);
  next.ridge_ = ridge_;
  next.least_share_ = least_share_;
  return next;
}

Indices GaussianMixture::normal_components() const {
  const std::size_t count = components_.size();
  const double least =
      std::min(least_share_, 0.5 / count) * total_weight(components_, all_indices(count));
  return indices_where(count, [&](Index k) { return components_[k].moments.weight >= least; });
}

void GaussianMixture::restore() const {
  require(least_share_ >= 0 && least_share_ < 1, "min_share must be at least 0, and below 1.");
  require(!components_.empty() && components_.size() <= kMostComponents,
          "A mixture takes 1 to 1,000 components.");
  for (const auto& [moments, shape] : components_) {
    require(moments.mean.size() == columns() && shape.centre.size() == columns() &&
                moments.weight >= kLeastWeight && moments.weight <= kMaxMagnitude,
            "The mixture's parts do not fit together.");
  }
}

Values GaussianMixture::score_rows(RowsView rows, Context& context) const {
  Values scores(rows.rows);
  const Indices normal = normal_components();
  RowRuns(rows, context).for_each(normal.size() + 1, context, [&](auto& run) {
    AlignedVector<double> shares(normal.size() * kRunRows);
    const LogSums sums = share_out(components_, normal, run, shares.data());
    for (std::size_t i = 0; i < run.count; ++i) scores[run.begin + i] = -sums.at(i);
  });
  return scores;
}

}  // namespace outskirts::detectors
