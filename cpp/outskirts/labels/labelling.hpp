// How the labels came to be given, and whether the flags have anything to do with the scores.
// Each of these is O(rows).
#pragma once

#include "outskirts/labels/positions.hpp"
#include "outskirts/validation/groups.hpp"

namespace outskirts::labels {

enum class Label : char { kNone, kCleared, kFlagged };

// The same number of each.
struct LabelledRows {
  std::vector<Label> labels;
  Values weights;
  Positions positions;
};

enum class Labelling {
  kFlagsAlone,      // any outlier could have been flagged, and a blank or a "normal" says no more
  kFlagsAndChecks,  // the same, but the cleared rows were picked and looked at
  kSampleReviewed,  // flags and clearings are the verdicts on a random sample
  kPickReviewed,    // or on rows that were picked, as from the top of a ranking
};

// Whichever explains the labels best, from their counts in a few bands of the ranking.
Labelling labelling_of(const LabelledRows& rows, const AuditOptions& options);

// Above 0 if the flags among the `compared` rows rank higher than random ones would: overall,
// towards the top, or above any one rank. It is in standard errors past the bar of the best of
// those tests. Each row counts by its `evidence`, which may be empty.
double signal_of(const LabelledRows& rows, IndexSpan compared, ValueSpan evidence,
                 const AuditOptions& options);

// What each row's label is worth, where a group's rows are flagged together and rank alike: the
// inverse of Kish's design effect. Empty groups mean 1.
Values evidence_of_rows(const LabelledRows& rows, const validation::Groups& groups);

}  // namespace outskirts::labels
