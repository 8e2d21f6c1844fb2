// How often labels are wrong, and what each row truly is, from out-of-sample scores.
//
// A row is an outlier with probability p(score), a logistic curve. An outlier is flagged with
// probability b and a normal row with probability a. For each curve on a grid, EM finds a and b;
// the curves are then averaged by their evidence (Cheeseman and Stutz, 1996), since a few flags
// cannot single one out. O(rows) time.
#pragma once

#include "outskirts/base/context.hpp"
#include "outskirts/base/matrix.hpp"

namespace outskirts::likelihood {

struct LabelAudit {
  Values prior;      // each row's probability of being an outlier, given its score alone
  Values posterior;  // given its label too
  // How far an unflagged row can safely be taken for normal. It errs towards 1, since discounting
  // rows that are normal raises false alarms.
  Values normal_weights;
};

// Rows in neither list are unlabelled. Empty weights mean 1.
LabelAudit audit_labels(ValueSpan scores, IndexSpan flagged, IndexSpan called_normal,
                        ValueSpan weights, Context& context);

}  // namespace outskirts::likelihood
