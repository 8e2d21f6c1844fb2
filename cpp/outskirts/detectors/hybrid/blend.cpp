#include "outskirts/detectors/hybrid/blend.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/linear_algebra.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::detectors::hybrid {
namespace {

// How far the labels are expected to move a member's share of the supervised weight.
constexpr double kWeightLatitude = 0.07;
constexpr double kHighestFloor = 2;  // in deviations

bool follows_flags(const Member& member) {
  return member.kind == MemberKind::kVotes || member.kind == MemberKind::kMargin;
}

// One wild row must not flatten a member for all the others.
Values without_wild(Values scores) {
  const double median = quantile(scores, 0.5);
  const double reach = 100 * quantile(gaps_from(median, scores), 0.9);
  for (double& score : scores) {
    if (std::abs(score - median) > reach) score = median;
  }
  return scores;
}

// The farther the flagged rows stand out, the less a margin says about rows nowhere near them.
// Levelling it off there leaves those rows to the unsupervised members.
double floor_below(double flagged_level) { return std::min(flagged_level / 2 - 1, kHighestFloor); }

double soft_floor(double score, double floor) {
  constexpr double kSharpness = 1.5;
  const double gap = kSharpness * std::abs(score - floor);
  return std::max(score, floor) + (gap > 30 ? 0 : std::log(1 + std::exp(-gap)) / kSharpness);
}

// A row that is merely extreme must not swamp what the labels say, yet a wild one must rank first.
double damped(double score) {
  constexpr double kKnee = 8;
  return score > kKnee ? kKnee * std::sqrt(std::sqrt(score / kKnee)) : score;
}

}  // namespace

Blend::Blend(std::span<const Member> members, const MemberScores& scores, IndexSpan flagged,
             ValueSpan row_weights, Context& context)
    : floors_(members.size()) {
  standardise_on(members, scores, row_weights, context);
  Values margin_floors;
  for (std::size_t m = 0; m < members.size(); ++m) {
    if (members[m].kind != MemberKind::kMargin) continue;
    floors_[m] = floor_below(standard(m, quantile(gather(scores[m], flagged), 0.75)));
    margin_floors.push_back(floors_[m]);
  }
  // Flagged rows that stand far out leave room below them for outliers of other kinds.
  const double floor = mean(margin_floors), room = std::max(floor, 0.0) / kHighestFloor;
  Indices learners;
  for (Index m = 0; m < members.size(); ++m) {
    const MemberKind kind = members[m].kind;
    if (follows_flags(members[m])) learners.push_back(m);
    if (kind == MemberKind::kVotes) floors_[m] = 2 * floor - 3;
    weights_.push_back(members[m].weight);
    if (kind == MemberKind::kUnusualness) weights_[m] *= 1 + 2 * room;
    if (kind == MemberKind::kRelevantUnusualness) weights_[m] *= square(1 - room);
  }
  const double total = sum(weights_);
  for (double& weight : weights_) weight /= total;
  if (!learners.empty()) learn_weights(learners, scores, flagged, row_weights, context);
}

void Blend::standardise_on(std::span<const Member> members, const MemberScores& scores,
                           ValueSpan row_weights, Context& context) {
  for (std::size_t m = 0; m < members.size(); ++m) {
    const Values tame = follows_flags(members[m]) ? scores[m] : without_wild(scores[m]);
    const Moments moments = moments_of({tame.data(), tame.size(), 1}, row_weights, context);
    const double spread = std::sqrt(moments.covariance[0][0]);
    centres_.push_back(moments.mean[0]);
    spreads_.push_back(spread > 1e-9 * std::abs(moments.mean[0]) + 1e-100 ? spread : 1);
  }
}

// Non-negative least squares of the flags on the members, which wrong flags do not bias, with a
// prior at the default weights. It takes hundreds of flags to move them far. The flags cannot
// speak for the unsupervised members, whose weights stay.
void Blend::learn_weights(IndexSpan learners, const MemberScores& scores, IndexSpan flagged,
                          ValueSpan row_weights, Context& context) {
  const std::size_t count = learners.size();
  Matrix rows(row_weights.size(), count);
  for (std::size_t row = 0; row < rows.rows; ++row) {
    for (std::size_t i = 0; i < count; ++i) {
      rows[row][i] = std::clamp(standard(learners[i], scores[learners[i]][row]), -1e3, 1e3);
    }
  }
  const Matrix covariance = moments_of(rows, row_weights, context).covariance;
  const Values lifts = column_means(gather(rows, flagged), {}, context);
  Values prior = gather(weights_, learners);
  const double total = sum(prior);
  for (double& share : prior) share /= total;
  double variance = 0;
  for (std::size_t i = 0; i < count; ++i)
    variance += prior[i] * dot(covariance[i], prior.data(), count);
  if (!(variance > 1e-6)) return;

  const double slope = std::max(dot(lifts.data(), prior.data(), count) / variance, 0.05);
  const double evidence = flagged.size() * (1 - static_cast<double>(flagged.size()) / rows.rows);
  const double ridge = 1 / (evidence * square(kWeightLatitude * std::min(slope, 1.0)));
  Values fitted(count);
  for (std::size_t step = 0; step < 200 * count; ++step) {
    const std::size_t i = step % count;
    fitted[i] = 0;
    const double pull =
        lifts[i] + ridge * slope * prior[i] - dot(covariance[i], fitted.data(), count);
    fitted[i] = std::max(pull / (covariance[i][i] + ridge), 0.0);
  }
  const double fitted_total = sum(fitted);
  if (!(fitted_total > 0)) return;
  for (std::size_t i = 0; i < count; ++i) weights_[learners[i]] = total * fitted[i] / fitted_total;
}

void Blend::restore() const {
  require(centres_.size() == size() && spreads_.size() == size() && floors_.size() == size(),
          "The detector's weights disagree in number.");
}

MemberScores Blend::parts(std::span<const Member> members, MemberScores scores) const {
  for (std::size_t m = 0; m < size(); ++m) {
    for (double& score : scores[m]) {
      score = standard(m, score);
      score =
          weights_[m] * (follows_flags(members[m]) ? soft_floor(score, floors_[m]) : damped(score));
    }
  }
  return scores;
}

}  // namespace outskirts::detectors::hybrid
