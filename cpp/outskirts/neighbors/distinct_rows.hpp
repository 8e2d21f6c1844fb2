// Merging equal rows, by hashing: O(rows * columns).
#pragma once

#include "outskirts/base/scorer.hpp"

namespace outskirts::neighbors {

struct DistinctRows {
  Indices first_rows;   // of each distinct location, ascending
  Indices location_of;  // each row's position in first_rows
};

DistinctRows distinct_rows(RowsView rows, Context& context);

// Held-out scores from random ensembles differ between equal rows, which a threshold could then
// split. A row with many copies takes the model's score, to which it adds next to nothing; a row
// with few takes the mean over those that are, as it is, in `unflagged` or not.
void equalise_copies(RowsView rows, IndexSpan unflagged, const Scorer& model, Values& held_out,
                     Context& context);

}  // namespace outskirts::neighbors
