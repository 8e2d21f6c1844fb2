// Out-of-sample scores for training rows: each fold is scored by a model fitted on the others.
#pragma once

#include "outskirts/base/random.hpp"
#include "outskirts/base/scorer.hpp"

namespace outskirts::detectors {

// `fit` takes the ascending positions of the rows to learn from. There must be two rows or more.
template <class Fit>
Values cross_fitted_scores(RowsView rows, std::uint64_t seed, Context& context, Fit fit) {
  const std::size_t folds = std::min<std::size_t>(rows.rows, 5);
  Indices fold_of = all_indices(rows.rows);
  Random(seed).shuffle(fold_of);
  Values scores(rows.rows);
  Progress progress(context, "cross-fitting", folds);
  for (std::size_t fold = 0; fold < folds; ++fold) {
    const auto is_held = [&](Index row) { return fold_of[row] % folds == fold; };
    const Indices held = indices_where(rows.rows, is_held);
    const Values found =
        fit(indices_where(rows.rows, std::not_fn(is_held))).score(gather(rows, held), context);
    for (std::size_t i = 0; i < held.size(); ++i) scores[held[i]] = found[i];
    progress.advance();
  }
  return scores;
}

}  // namespace outskirts::detectors
