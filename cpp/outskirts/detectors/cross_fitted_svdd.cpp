#include "outskirts/detectors/cross_fitted_svdd.hpp"

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"

namespace outskirts::detectors {
namespace {

constexpr std::size_t kFolds = 4;
constexpr std::size_t kMostRows[] = {768, 256};  // normal examples, then outliers

}  // namespace

Fitted<CrossFittedSvdd> CrossFittedSvdd::fit(RowsView rows, const ExampleWeights& weights,
                                             std::uint64_t seed, Context& context) {
  Indices kinds[2], fold_of(rows.rows);
  for (Index row = 0; row < rows.rows; ++row) kinds[weights.outlier[row] > 0].push_back(row);
  Random random(seed);
  for (Indices& kind : kinds) {
    random.shuffle(kind);
    for (std::size_t i = 0; i < kind.size(); ++i) fold_of[kind[i]] = i % kFolds;
  }
  const SvddOptions options{.kernel = {.gamma = pairwise::default_gamma(rows)},
                            .nu = 0.2,
                            .outlier_nu = 0.5,
                            .cost = {},
                            .margin = 10,
                            .solver = {.tolerance = 1e-3}};
  Fitted<CrossFittedSvdd> fitted{{}, Values(rows.rows)};
  fitted.model.folds_.resize(kFolds);
  parallel_for(kFolds, 1, context, [&](std::size_t fold, std::size_t) {
    Random sampler(seed, fold + 1);
    Indices sample;
    for (std::size_t kind = 0; kind < 2; ++kind) {
      Indices others = kinds[kind];
      std::erase_if(others, [&](Index row) { return fold_of[row] == fold; });
      for (Index i : sampler.sample(others.size(), kMostRows[kind])) sample.push_back(others[i]);
    }
    const SvddFit fit = Svdd::fit(gather(rows, sample),
                                  {gather(weights.normal, sample), gather(weights.outlier, sample)},
                                  options, context);
    const Indices held_out =
        indices_where(rows.rows, [&](Index row) { return fold_of[row] == fold; });
    const Values scores = fit.model.score(gather(rows, held_out), context);
    for (std::size_t i = 0; i < held_out.size(); ++i) {
      fitted.training_scores[held_out[i]] = scores[i] - fit.squared_radius;
    }
    fitted.model.folds_[fold] = {fit.model, fit.squared_radius};
  });
  return fitted;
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
