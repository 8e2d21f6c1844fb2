#include "outskirts/ensemble/channel.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::ensemble {
namespace {

// The highest score that is not among the top ones of this much weight.
double level_below(double top, ValueSpan scores, ValueSpan weights) {
  const Indices order = ascending_order(scores);
  for (auto row = order.rbegin(); row != order.rend(); ++row) {
    if ((top -= weights[*row]) < 0) return scores[*row];
  }
  return -INFINITY;
}

}  // namespace

Values soft_maxima(const std::vector<Values>& lists, ValueSpan weights, double sharpness) {
  Values found(lists[0].size());
  for (std::size_t row = 0; row < found.size(); ++row) {
    double peak = -INFINITY, total = 0;
    for (const Values& list : lists) peak = std::max(peak, list[row]);
    for (std::size_t i = 0; i < lists.size(); ++i) {
      total += weights[i] * std::exp(sharpness * (lists[i][row] - peak));
    }
    found[row] = peak + std::log(total) / sharpness;
  }
  return found;
}

MemberScores Channel::member_scores(const Views& views, HeldOut fold, Context& context) const {
  MemberScores scores;
  for (const Member& member : members) {
    scores.push_back(member.scaled(member.raw_scores(views, fold, context)));
  }
  return scores;
}

Values Channel::weighted_sum(const MemberScores& scores) const {
  Values sums(scores[0].size());
  for (std::size_t m = 0; m < members.size(); ++m) {
    for (std::size_t row = 0; row < sums.size(); ++row) {
      sums[row] += members[m].weight * scores[m][row];
    }
  }
  return sums;
}

Values Channel::average(const MemberScores& scores) const {
  if (sharpness == 0) return weighted_sum(scores);
  Values weights;
  for (const Member& member : members) weights.push_back(member.weight);
  return soft_maxima(scores, weights, sharpness);
}

Values Channel::surprises(const Views& views, const MemberScores& scores, Context& context) const {
  Values found = average(scores);
  surprise.apply(found);
  for (const ClearedAlarms& alarms : cleared) alarms.lower(views, found, context);
  return found;
}

void Channel::restore() const { require(!members.empty(), "A channel has no member."); }

FittedChannel::FittedChannel(std::vector<FittedMember> members, double sharpness) {
  channel.sharpness = sharpness;
  double total = 0;
  for (const FittedMember& fitted : members) total += fitted.member.weight;
  MemberScores all;
  for (FittedMember& fitted : members) {
    fitted.member.weight /= total;
    channel.members.push_back(std::move(fitted.member));
    all.push_back(std::move(fitted.scores));
  }
  channel.restore();
  scores = channel.average(all);
}

Polyline surprise_among(ValueSpan scores, ValueSpan weights, const RuleOptions& options) {
  const double total = sum(weights);
  Values knots, surprises;
  double above = total, next = 0, previous = -INFINITY;
  for (Index row : ascending_order(scores)) {
    if (!knots.empty() && above < std::min(options.tail_rows, total / options.tail_rows)) break;
    const double surprise = knots.empty() ? 0 : std::log(total / above);
    if (surprise >= next && scores[row] > previous) {
      knots.push_back(scores[row]);
      surprises.push_back(surprise);
      next = surprise + std::clamp(surprise, options.first_step, options.step);
    }
    previous = scores[row];
    above -= weights[row];
  }
  const std::size_t from = knots.size() - 1 - std::min(options.slope_steps, knots.size() - 1);
  const double slope =
      knots.size() > 1 ? (surprises.back() - surprises[from]) / (knots.back() - knots[from]) : 1;
  return {std::move(knots), std::move(surprises),
          within_max_magnitude(options.tail_steepness * slope), options.tail_bend};
}

Polyline surprise_of_checks(ValueSpan scores, ValueSpan others, ValueSpan weights,
                            double wild_excess, const RuleOptions& options) {
  const double total = sum(weights);
  const double most_gross = std::max(options.most_gross_share * total, options.most_gross_rows);
  const double gross = std::max(level_below(most_gross, scores, weights), 1.0);
  const double wild = wild_excess * gross;
  const double level = std::max(level_below(options.gross_share * total, others, weights),
                                -std::log(options.gross_share));
  double top = level;
  for (std::size_t row = 0; row < scores.size(); ++row) {
    if (scores[row] < gross) top = std::max(top, others[row]);
  }
  const double offset = -std::log(options.checks);
  return {{0, options.least_excess * gross, gross, wild},
          {0, 0, level + offset, top + offset},
          1 / wild,
          options.tail_bend};
}

}  // namespace outskirts::ensemble
