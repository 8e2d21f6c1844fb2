// Out-of-sample scores for training rows: each fold is scored by a model fitted on the others.
// It costs one fit per fold.
#pragma once

#include <functional>

#include "outskirts/base/context.hpp"
#include "outskirts/validation/folds.hpp"

namespace outskirts::validation {

// Row positions ascend.
struct Split {
  std::size_t fold;
  Indices training, held_out;
};

// Fits on the training rows, and returns one score for each held-out row.
using FoldScorer = std::function<Values(const Split&)>;

enum class Schedule {
  kInTurn,    // on the calling thread, for fits that use the threads themselves
  kTogether,  // one fold to a thread, for small fits
};

// There must be two folds or more, and none may be empty.
Values cross_fit(const Folds& folds, const FoldScorer& score_fold, Context& context,
                 Schedule schedule = Schedule::kInTurn);

// The usual case: random folds, and a `fit` that turns row positions into a Scorer.
template <class Fit>
Values cross_fitted_scores(RowsView rows, std::uint64_t seed, Context& context, Fit fit) {
  const auto score_fold = [&](const Split& split) {
    return fit(split.training).score(gather(rows, split.held_out), context);
  };
  return cross_fit(random_folds(rows.rows, kUsualFolds, seed), score_fold, context);
}

}  // namespace outskirts::validation
