#include "outskirts/ensemble/lesson.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/statistics.hpp"

namespace outskirts::ensemble {
namespace {

Focus focus_on(const Values& relevances, std::size_t most) {
  const Indices order = ascending_order(relevances);
  Focus focus{{order.end() - std::min(order.size(), most), order.end()}, {}};
  std::ranges::sort(focus.columns);
  for (Index column : focus.columns) focus.factors.push_back(std::sqrt(relevances[column]));
  return focus;
}

detectors::ExampleWeights believed(const std::vector<Label>& labels, const Values& shares,
                                   const Values& votes, const LessonOptions& options) {
  double cleared = 0, unlabelled = 0;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (labels[i] == Label::kCleared) cleared += 1;
    if (labels[i] == Label::kNone) unlabelled += shares[i];
  }
  const double verdict_weight =
      std::max(unlabelled * std::min(1 / std::max(cleared, 1.0), options.most_cleared_weight), 1.0);
  const Values ranks = rank_shares(votes);
  detectors::ExampleWeights weights{Values(labels.size()), Values(labels.size())};
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (labels[i] == Label::kFlagged) {
      weights.outlier[i] =
          std::max(std::pow(ranks[i], options.flag_doubt_power), options.least_weight);
    } else {
      weights.normal[i] =
          std::clamp((1 - ranks[i]) / options.doubted_share, options.least_weight, 1.0) *
          (labels[i] == Label::kCleared ? verdict_weight : shares[i]);
    }
  }
  return weights;
}

}  // namespace

Lesson::Lesson(const Views& views, const Pool& pool, std::size_t fold, const LessonOptions& options,
               std::uint64_t seed, Context& context)
    : rows(indices_where(pool.size(), [&](Index row) { return pool.folds[row] != fold; })),
      flagged(indices_where(rows.size(),
                            [&](Index i) { return pool.labels[rows[i]] == Label::kFlagged; })) {
  if (!has_both_kinds()) return;
  forest::ExtraTreesOptions small = options.small_trees;
  small.least_leaf_rows =
      std::clamp<std::size_t>(options.most_leaf_share * rows.size(), 1, small.least_leaf_rows);
  small.most_leaves =
      std::clamp<std::size_t>(std::sqrt(flagged.size()), options.least_leaves, options.most_leaves);
  small.seed = seed;
  forest::ExtraTreesFit fit =
      forest::ExtraTrees::fit(views.in_place(options.kDesign.view), rows, flagged, small, context);
  small_trees = std::move(fit.model);
  // A whitened column is as close to its own source as whitening allows.
  const std::size_t width = fit.relevances.size() / 2;
  for (std::size_t c = 0; c < width; ++c) {
    relevances.push_back(fit.relevances[c] + fit.relevances[width + c]);
  }
  focus = focus_on(relevances, options.most_columns);
  weights = believed(gather(pool.labels, rows), gather(pool.shares, rows), fit.out_of_bag, options);
}

}  // namespace outskirts::ensemble
