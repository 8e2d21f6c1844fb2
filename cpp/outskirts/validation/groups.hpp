// Rows that must not vouch for one another, and so are held out together.
#pragma once

#include "outskirts/base/scorer.hpp"

namespace outskirts::validation {

// Each row's group. The groups are numbered from 0, in the order of their first rows.
using Groups = Indices;

// Numbers any `names` in that way.
Groups numbered_groups(IndexSpan names);
std::size_t group_count(const Groups& groups);

// Copies of one record share a group. Equal rows count as separate records if chance explains
// them, as in a few columns of small counts, or if they are so many that they make a state of
// their source: over the square root of all the rows. Where few rows repeat, chance is not tested.
// Cells may be NaN. O(rows * columns).
Groups groups_of_copies(RowsView rows, Context& context);

// Held-out scores from random ensembles differ between equal rows of different groups, which a
// threshold could then split. Those in `unflagged` take their mean, and so do the others. Where
// the first are many, they take the model's score, to which each adds next to nothing.
void level_equal_rows(RowsView rows, IndexSpan unflagged, const Groups& groups, const Scorer& model,
                      Values& held_out, Context& context);

// Finds the other rows of a row's group.
class Companions {
 public:
  explicit Companions(const Groups& groups);

  // The rows that share a group with one of the ascending `picks`, and are not among them.
  Indices of(IndexSpan picks) const;

 private:
  Indices next_;  // a ring for each group
};

}  // namespace outskirts::validation
