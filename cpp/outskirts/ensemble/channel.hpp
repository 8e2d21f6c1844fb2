// A channel averages its members, and turns the average into a surprise: minus the log of the
// share of normal rows that score as high.
#pragma once

#include "outskirts/ensemble/cleared_alarms.hpp"
#include "outskirts/ensemble/member.hpp"

namespace outskirts::ensemble {

// One list of scores per member.
using MemberScores = std::vector<Values>;

// For each row, log Σ weight * exp(sharpness * value) / sharpness, over the lists.
Values soft_maxima(const std::vector<Values>& lists, ValueSpan weights, double sharpness = 1);

struct Channel {
  std::vector<Member> members;
  Polyline surprise;
  double weight = 1;
  double sharpness = 0;                     // above 0, the average leans towards the highest member
  std::vector<ClearedAlarms> cleared = {};  // none or one
  std::size_t lens = 0;                     // among the ensemble's

  MemberScores member_scores(const Views& views, HeldOut fold, Context& context) const;
  Values weighted_sum(const MemberScores& scores) const;
  Values average(const MemberScores& scores) const;
  Values surprises(const Views& views, const MemberScores& scores, Context& context) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("members", members)("surprise", surprise)("weight", weight);
    archive("sharpness", sharpness)("cleared", cleared)("lens", lens);
  }
  void restore() const;
};

struct FittedChannel {
  // The members' weights are scaled to sum to 1. The surprise is still to be set.
  FittedChannel(std::vector<FittedMember> members, double sharpness);

  Channel channel;
  Values scores;  // the pool's out-of-sample averages
};

// The surprise of a score among those of rows that are normal by these `weights`.
Polyline surprise_among(ValueSpan scores, ValueSpan weights, const RuleOptions& options);
// The same for the checks. Their scores have a meaning of their own, with 1 for a gross value, so
// a few wild training rows do not make later ones less surprising. `others` are the rows' scores
// from the other channels.
Polyline surprise_of_checks(ValueSpan scores, ValueSpan others, ValueSpan weights,
                            double wild_excess, const RuleOptions& options);

}  // namespace outskirts::ensemble
