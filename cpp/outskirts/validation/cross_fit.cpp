#include "outskirts/validation/cross_fit.hpp"

#include <algorithm>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"

namespace outskirts::validation {

Values cross_fit(const Folds& folds, const FoldScorer& score_fold, Context& context,
                 Schedule schedule) {
  const std::size_t rows = folds.size();
  const std::size_t count = rows == 0 ? 0 : std::size_t{std::ranges::max(folds)} + 1;
  require(count >= 2 && count <= rows, "Cross-fitting takes two folds or more, each with a row.");
  Values scores(rows);
  Progress progress(context, "cross-fitting", count);
  const auto score_folds = [&](std::size_t begin, std::size_t end) {
    for (std::size_t fold = begin; fold < end; ++fold) {
      const auto is_held = [&](Index row) { return folds[row] == fold; };
      const Split split{fold, indices_where(rows, std::not_fn(is_held)),
                        indices_where(rows, is_held)};
      require(!split.held_out.empty(), "A fold is empty.");
      const Values found = score_fold(split);
      require(found.size() == split.held_out.size(), "Give one score per held-out row.");
      for (std::size_t i = 0; i < found.size(); ++i) scores[split.held_out[i]] = found[i];
      progress.advance();
    }
  };
  if (schedule == Schedule::kTogether) {
    parallel_for(count, 1, context, score_folds);
  } else {
    score_folds(0, count);
  }
  return scores;
}

}  // namespace outskirts::validation
