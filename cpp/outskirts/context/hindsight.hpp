// How far a row lies among its entity's other flags, before it or after.
//
// The first frauds at a broken shop looked normal when they came, and must score so. But the flags
// that followed show that theirs are right. This is for the label audit, and is never a feature.
// O(rows).
#pragma once

#include "outskirts/context/records.hpp"

namespace outskirts::context {

// The surprise of as many flags among the key's other rows within the `window` on either side, if
// flags fell at random (Chernoff's bound on a Poisson tail).
Values flags_in_hindsight(RowsView records, Index key, ValueSpan verdicts, double window,
                          Context& context);

}  // namespace outskirts::context
