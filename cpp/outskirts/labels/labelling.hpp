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
  kFlagsAlone,     // any outlier could have been flagged, and a blank or a "normal" says no more
  kFlagsAndChecks,  // the same, but the cleared rows were picked and looked at
  kSampleReviewed,  // flags and clearings are the verdicts on a random sample
  kPickReviewed,    // or on rows that were picked, as from the top of a ranking
};

// Whichever explains the labels best, from their counts in a few bands of the ranking.
Labelling labelling_of(const LabelledRows& rows, const AuditOptions& options);

// About the chance that flags which fell at random among the `compared` rows rank as high, by
// the better of Wilcoxon's and Savage's scores. Each flag counts as `evidence` flags.
double chance_of_ranks(const LabelledRows& rows, IndexSpan compared, double evidence);

// What a flag is worth, where those of a group tend to rank alike: the inverse of Kish's design
// effect. Empty groups mean 1.
double evidence_per_flag(const LabelledRows& rows, const validation::Groups& groups);

}  // namespace outskirts::labels
