#include "outskirts/detectors/hybrid/members.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/likelihood/forest_votes.hpp"

namespace outskirts::detectors::hybrid {
namespace {

constexpr std::size_t kMostRelevantColumns = 48;

Values lengths_of(const Matrix& whitened, ValueSpan influences = {}) {
  Values lengths(whitened.rows);
  for (std::size_t row = 0; row < whitened.rows; ++row) {
    lengths[row] = features::whitened_length({whitened[row], whitened.columns},
                                             influences.empty() ? 0 : influences[row]);
  }
  return lengths;
}

// A flagged row counts as far as it ranks high, and another unless it is in the top tenth.
ExampleWeights doubted_labels(const Pool& pool, const Values& out_of_bag) {
  constexpr double kLeastWeight = 0.02;
  const Values ranks = rank_shares(out_of_bag);
  ExampleWeights weights{Values(ranks.size()), Values(ranks.size())};
  for (Index row : pool.unflagged) {
    weights.normal[row] = std::clamp(10 * (1 - ranks[row]), kLeastWeight, 1.0);
  }
  for (Index row : pool.flagged) {
    weights.outlier[row] = std::max(square(square(ranks[row])), kLeastWeight);
  }
  return weights;
}

}  // namespace

MemberScores UnsupervisedMembers::fit(const Pool& pool, Context& context) {
  auto isolation =
      forest::IsolationForest::fit(pool.views.tamed, pool.unflagged, {.seed = pool.seed}, context);
  auto distance =
      neighbors::SampledDistance::fit(pool.views.prepared, pool.unflagged, pool.seed + 1, context);
  isolation_ = std::move(isolation.model);
  distance_ = std::move(distance.model);
  return {isolation.training_scores, distance.training_scores,
          lengths_of(pool.views.whitened, pool.influences)};
}

MemberScores UnsupervisedMembers::score(const Views& views, Context& context) const {
  return {isolation_.score(views.tamed, context), distance_.score(views.prepared, context),
          lengths_of(views.whitened)};
}

MemberScores SupervisedMembers::fit(const Pool& pool, Values& relevances, Context& context) {
  const Matrix& tamed = pool.views.tamed;
  auto small = forest::ExtraTrees::fit(
      pool.views.both(), pool.flagged,
      likelihood::noise_tolerant_trees(tamed.rows, pool.flagged.size(), pool.seed + 2), context);
  auto deep =
      forest::ExtraTrees::fit(tamed, pool.flagged, {.trees = 100, .seed = pool.seed + 3}, context);
  small_trees_ = std::move(small.model);
  deep_trees_ = std::move(deep.model);

  relevances.resize(tamed.columns);
  for (std::size_t c = 0; c < tamed.columns; ++c) {
    relevances[c] = small.relevances[c] + small.relevances[tamed.columns + c];
  }
  choose_relevant(relevances);
  const Matrix relevant = stretched(tamed);
  auto distance = neighbors::SampledDistance::fit(relevant, pool.unflagged, pool.seed + 4, context);
  distance_ = std::move(distance.model);

  const ExampleWeights weights = doubted_labels(pool, small.out_of_bag);
  Values svdd_scores(tamed.rows);
  if (std::min(pool.flagged.size(), pool.unflagged.size()) >= 2) {
    auto svdd = CrossFittedSvdd::fit(relevant, weights, pool.seed + 5, context);
    svdd_.push_back(std::move(svdd.model));
    svdd_scores = std::move(svdd.training_scores);
  }
  return {small.out_of_bag, deep.out_of_bag, fit_direction(pool.views.whitened, weights),
          distance.training_scores, svdd_scores};
}

MemberScores SupervisedMembers::score(const Views& views, Context& context) const {
  require_columns(views.whitened, direction_.size());
  const Matrix relevant = stretched(views.tamed);
  return {small_trees_.score(views.both(), context), deep_trees_.score(views.tamed, context),
          projections(views.whitened), distance_.score(relevant, context),
          svdd_.empty() ? Values(relevant.rows) : svdd_[0].score(relevant, context)};
}

void SupervisedMembers::restore() const {
  require_columns_exist(relevant_, direction_.size());
  require(stretches_.size() == relevant_.size(), "The detector's members disagree in size.");
}

void SupervisedMembers::choose_relevant(const Values& relevances) {
  const Indices order = ascending_order(relevances);
  relevant_.assign(order.end() - std::min(order.size(), kMostRelevantColumns), order.end());
  std::sort(relevant_.begin(), relevant_.end());
  for (Index column : relevant_) stretches_.push_back(std::sqrt(relevances[column]));
}

Matrix SupervisedMembers::stretched(const Matrix& tamed) const {
  Matrix relevant(tamed.rows, relevant_.size());
  for (std::size_t row = 0; row < tamed.rows; ++row) {
    for (std::size_t i = 0; i < relevant_.size(); ++i) {
      relevant[row][i] = tamed[row][relevant_[i]] * stretches_[i];
    }
  }
  return relevant;
}

// On whitened rows, Fisher's discriminant is the difference of the two means.
Values SupervisedMembers::fit_direction(const Matrix& whitened, const ExampleWeights& weights) {
  Values scores(whitened.rows);
  direction_.assign(whitened.columns, 0.0);
  for (const auto& [sign, side] :
       {std::pair(1, &weights.outlier), std::pair(-1, &weights.normal)}) {
    const double total = sum(*side);
    Values sums(whitened.columns);
    for (std::size_t row = 0; row < whitened.rows; ++row) {
      for (std::size_t c = 0; c < sums.size(); ++c) sums[c] += (*side)[row] * whitened[row][c];
    }
    for (std::size_t c = 0; c < sums.size(); ++c) direction_[c] += sign * sums[c] / total;
    for (std::size_t row = 0; row < whitened.rows; ++row) {
      const double *cells = whitened[row], own = (*side)[row];
      const double to_others =
          dot(cells, sums.data(), sums.size()) - own * dot(cells, cells, sums.size());
      if (total > own) scores[row] += sign * to_others / (total - own);
    }
  }
  return scores;
}

Values SupervisedMembers::projections(const Matrix& whitened) const {
  Values scores(whitened.rows);
  for (std::size_t row = 0; row < whitened.rows; ++row) {
    scores[row] = dot(whitened[row], direction_.data(), direction_.size());
  }
  return scores;
}

}  // namespace outskirts::detectors::hybrid
