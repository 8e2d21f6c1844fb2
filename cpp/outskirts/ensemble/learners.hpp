// The members that learn from the labels. Each has one model per fold, and a training row is
// scored by the one that saw neither it nor its group.
#pragma once

#include <functional>

#include "outskirts/ensemble/member.hpp"

namespace outskirts::ensemble {

struct Learned {
  std::vector<FittedMember> members;
  Values relevances;  // per column of a view; empty if no fold had both kinds of row
};

// The views of any rows of the table.
using TableViewer = std::function<Views(IndexSpan rows)>;

// The pool must have flagged rows, others, and two folds. `bias` is what the describers show of
// a review.
Learned fit_learners(const Views& views, const Pool& pool, const TableViewer& look_at, double bias,
                     const EnsembleOptions& options, Context& context);

}  // namespace outskirts::ensemble
