// How often labels are wrong, and what each row truly is, from any model's out-of-sample scores.
// O(rows) time.
#pragma once

#include "outskirts/labels/options.hpp"
#include "outskirts/validation/groups.hpp"

namespace outskirts::labels {

// Rows in neither list are unlabelled. Empty weights mean 1, and empty groups one for each row.
struct Labels {
  IndexSpan flagged, cleared = {};
  ValueSpan weights = {};
  validation::Groups groups = {};
};

// The truth lies from `low` to `high` nine times in ten.
struct Rate {
  double value = 0, low = 0, high = 1;
};

struct Audit {
  bool has_signal = false;  // whether the flagged rows score higher than chance would have it
  bool is_picked = false;   // whether the labelled rows were picked for review, and not at random
  double evidence_per_flag = 1;  // less where the flags of a group rank alike
  Values prior;           // each row's probability of being an outlier, given its score alone
  Values posterior;       // given its label too
  Values normal_weights;  // how far an unflagged row counts as normal when a threshold is set
  Rate wrong_flags;       // among the flags
  Rate missed;            // among the outliers
};

Audit audit(ValueSpan scores, const Labels& labels, Context& context,
            const AuditOptions& options = {});

}  // namespace outskirts::labels
