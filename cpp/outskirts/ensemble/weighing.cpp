#include "outskirts/ensemble/weighing.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/linear_algebra.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::ensemble {
namespace {

constexpr std::size_t kSweeps = 200;

// How much more often a row of `these` ranks above one of `those` than below it.
double lead_of(IndexSpan these, IndexSpan those, ValueSpan scores) {
  Values both;
  for (const IndexSpan rows : {these, those}) {
    for (Index row : rows) both.push_back(scores[row]);
  }
  const Values ranks = rank_shares(both);
  return 2 *
         (mean(ValueSpan(ranks).first(these.size())) - mean(ValueSpan(ranks).last(those.size())));
}

// Of that lead, between rows of one kind (Mann and Whitney, 1947).
double standard_error(double these, double those) { return std::sqrt((1 / these + 1 / those) / 3); }

double cleared_share(const Pool& pool) {
  const double cleared = sum(gather(pool.shares, pool.labelled(Label::kCleared)));
  return cleared > 0 ? cleared / sum(gather(pool.shares, pool.unflagged())) : 0;
}

}  // namespace

double review_bias(const Pool& pool, ValueSpan scores, const WeighingOptions& options) {
  const Indices unlabelled = pool.labelled(Label::kNone);
  const double cleared = pool.count_of(Label::kCleared);
  if (cleared == 0 || unlabelled.empty()) return 0;
  double lead = lead_of(pool.labelled(Label::kCleared), unlabelled, scores);
  // Flags that came from elsewhere have nothing to do with the review.
  if (const Indices flagged = pool.labelled(Label::kFlagged); !flagged.empty()) {
    lead = std::min(lead, lead_of(flagged, unlabelled, scores));
  }
  const double chance = options.bias_errors * standard_error(cleared, pool.count_of(Label::kNone));
  if (!(lead > chance)) return 0;
  const double reach = (lead - chance) / std::max(options.reviewed_lead - chance, lead - chance);
  return square(reach) * cleared / (cleared + options.reviewed_rows);
}

double precision_of_flags(const Pool& pool, ValueSpan scores) {
  const double flagged = sum(gather(pool.shares, pool.labelled(Label::kFlagged)));
  const Indices order = ascending_order(scores);
  double top = 0, found = 0;
  for (auto row = order.rbegin(); row != order.rend() && top < flagged; ++row) {
    top += pool.shares[*row];
    if (pool.labels[*row] == Label::kFlagged) found += pool.shares[*row];
  }
  return found / top;
}

double randomness_of_flags(const Pool& pool, ValueSpan scores, const RuleOptions& options) {
  const Indices others = pool.unflagged();
  const double lead = lead_of(pool.labelled(Label::kFlagged), others, scores);
  const double variance = square(standard_error(pool.count_of(Label::kFlagged), others.size()));
  const double wider = variance + square(options.lead_deviation);
  // How much likelier the lead is if the flags mean something.
  const double factor =
      std::sqrt(variance / wider) *
      std::exp(
          (square(std::max(lead, 0.0)) / variance - square(lead - options.usual_lead) / wider) / 2);
  return options.odds_of_random / (options.odds_of_random + factor);
}

double sparing_by_flags(const Pool& pool, ValueSpan surprises, const RuleOptions& options) {
  // Flagged rows that rank among the normal ones are wrong flags, or lost in any case.
  double high = 0, clear = 0;
  for (Index row : pool.labelled(Label::kFlagged)) {
    high += surprises[row] > options.lost_surprise;
    clear += surprises[row] > options.sparing_surprise;
  }
  return std::pow(clear / (high + 1), options.sparing_power);
}

double trust_as_normal(const Pool& pool, double bias, const WeighingOptions& options) {
  return std::min(cleared_share(pool) / options.normal_share, 1.0) * (1 - bias) /
         (1 + square(pool.count_of(Label::kFlagged) / options.flags_that_halve));
}

std::size_t vouchers_needed(const Pool& pool, const WeighingOptions& options) {
  return std::lround(
      std::lerp(options.vouchers_if_rare, options.vouchers_if_all, cleared_share(pool)));
}

void learn_weights(std::vector<FittedMember>& members, const Pool& pool, double bias,
                   const WeighingOptions& options, Context& context) {
  const std::size_t count = members.size();
  Matrix rows(pool.size(), count);
  Values prior(count), weights = pool.shares;
  for (std::size_t m = 0; m < count; ++m) {
    prior[m] = members[m].member.weight;
    for (std::size_t row = 0; row < rows.rows; ++row) rows[row][m] = members[m].scores[row];
  }
  const double prior_total = sum(prior);
  for (double& share : prior) share /= prior_total;
  for (Index row : pool.labelled(Label::kNone))
    weights[row] *= std::pow(1 - bias, options.unreviewed_power);
  const Indices flagged = pool.labelled(Label::kFlagged);
  const Moments moments = moments_of(rows, weights, context);
  const Matrix& covariance = moments.covariance;
  Values lifts = column_means(gather(rows, flagged), {}, context);
  double variance = 0;
  for (std::size_t m = 0; m < count; ++m) {
    lifts[m] -= moments.mean[m];
    variance += prior[m] * dot(covariance[m], prior.data(), count);
  }
  const double flags = pool.count_of(Label::kFlagged);
  const double latitude = options.latitude * flags / (flags + options.halving_flags);
  const double evidence = flags * (1 - sum(gather(weights, flagged)) / moments.weight);
  if (!(variance > 1e-6 && evidence > 0)) return;

  const double slope =
      std::max(dot(lifts.data(), prior.data(), count) / variance, options.least_slope);
  const double ridge = 1 / (evidence * square(latitude * std::min(slope, 1.0)));
  Values fitted(count);
  for (std::size_t step = 0; step < kSweeps * count; ++step) {
    const std::size_t m = step % count;
    fitted[m] = 0;
    const double pull =
        lifts[m] + ridge * slope * prior[m] - dot(covariance[m], fitted.data(), count);
    fitted[m] = std::max(pull / (covariance[m][m] + ridge), 0.0);
  }
  const double total = sum(fitted);
  for (std::size_t m = 0; m < count && total > 0; ++m) members[m].member.weight = fitted[m] / total;
}

}  // namespace outskirts::ensemble
