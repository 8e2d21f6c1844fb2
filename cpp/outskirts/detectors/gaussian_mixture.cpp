#include "outskirts/detectors/gaussian_mixture.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::detectors {
namespace {

using namespace mixture;

// Starts are compared on a sample, which is smaller when each count needs its own.
constexpr std::size_t kRowsForStarts = 100'000, kRowsForCounts = 20'000;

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
