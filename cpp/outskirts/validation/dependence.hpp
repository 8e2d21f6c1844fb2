// Finds the rows that depend on one another, and so must be held out together (Roberts and others,
// 2017). O(rows * columns).
#pragma once

#include "outskirts/validation/groups.hpp"

namespace outskirts::validation {

struct Dependence {
  Groups copies;  // as from groups_of_copies
  Groups groups;  // the same, or wider: the caller's own, or stretches of a series

  bool is_wider_than_copies() const { return groups != copies; }
  // Whether enough of the rows, or of the `flagged` ones, have company to bias their scores.
  bool matters(IndexSpan flagged) const;
};

// `named` is empty, or names each row's group. Without it, rows that resemble their neighbours, in
// their own order or in that of their `times`, are cut into stretches. Cells and times may be NaN.
Dependence dependence_of(RowsView rows, IndexSpan named, ValueSpan times, IndexSpan flagged,
                         Context& context);

// What each row is worth in setting a threshold, from 0 to 1, where the high `scores` crowd into
// some of the `groups`: the inverse of Kish's design effect.
double worth_of_rows(ValueSpan scores, IndexSpan groups);

}  // namespace outskirts::validation
