#include "outskirts/detectors/cross_fitted_svdd.hpp"

#include <algorithm>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/validation/cross_fit.hpp"

namespace outskirts::detectors {
namespace {

constexpr std::size_t kFolds = 4;
constexpr std::size_t kMostRows[] = {768, 256};  // normal examples, then outliers

}  // namespace

Fitted<CrossFittedSvdd> CrossFittedSvdd::fit(RowsView rows, const ExampleWeights& weights,
                                             std::uint64_t seed, Context& context) {
  std::vector<bool> is_outlier(rows.rows);
  for (Index row = 0; row < rows.rows; ++row) is_outlier[row] = weights.outlier[row] > 0;
  const validation::Folds folds = validation::stratified_folds(is_outlier, kFolds, seed);
  const SvddOptions options{.kernel = {.gamma = pairwise::default_gamma(rows)},
                            .nu = 0.2,
                            .outlier_nu = 0.5,
                            .cost = {},
                            .margin = 10,
                            .solver = {.tolerance = 1e-3}};
  CrossFittedSvdd model;
  model.folds_.resize(std::ranges::max(folds) + 1);
  const auto score_fold = [&](const validation::Split& split) {
    Random sampler(seed, split.fold + 1);
    Indices sample;
    for (bool kind : {false, true}) {
      Indices examples = split.training;
      std::erase_if(examples, [&](Index row) { return is_outlier[row] != kind; });
      for (Index i : sampler.sample(examples.size(), kMostRows[kind]))
        sample.push_back(examples[i]);
    }
    const SvddFit fit = Svdd::fit(gather(rows, sample),
                                  {gather(weights.normal, sample), gather(weights.outlier, sample)},
                                  options, context);
    model.folds_[split.fold] = {fit.model, fit.squared_radius};
    Values scores = fit.model.score(gather(rows, split.held_out), context);
    for (double& score : scores) score -= fit.squared_radius;
    return scores;
  };
  Values scores =
      validation::cross_fit(folds, score_fold, context, validation::Schedule::kTogether);
  return {std::move(model), std::move(scores)};
}

void CrossFittedSvdd::restore() const { require(!folds_.empty(), "The SVDD has no folds."); }

Values CrossFittedSvdd::score_rows(RowsView rows, Context& context) const {
  Values means(rows.rows);
  for (const Fold& fold : folds_) {
    const Values scores = fold.sphere.score(rows, context);
    for (std::size_t row = 0; row < rows.rows; ++row) {
      means[row] += (scores[row] - fold.squared_radius) / folds_.size();
    }
  }
  return means;
}

}  // namespace outskirts::detectors
