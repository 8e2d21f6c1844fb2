// The bounded sample of the table that the members learn from.
//
// Copies are drawn together, and a weight repeats its row. So no member needs to know of weights,
// and a row outside the pool has no copy inside it. A fold holds whole groups.
#pragma once

#include "outskirts/ensemble/options.hpp"
#include "outskirts/validation/folds.hpp"

namespace outskirts::ensemble {

enum class Label : char { kNone, kCleared, kFlagged };

// Positions ascend. Empty weights mean 1.
struct Table {
  RowsView rows;
  IndexSpan flagged = {}, cleared = {};
  ValueSpan weights = {};
  IndexSpan groups = {};  // as `dependence_of` takes them
};

// Rows of the table, each with its label and fold.
struct Draw {
  Indices rows;
  std::vector<Label> labels;
  validation::Folds folds;

  std::size_t size() const { return rows.size(); }
  // These give positions in the draw.
  Indices labelled(Label label) const;
  Indices unflagged() const;
};

struct Pool : Draw {
  // Every weight must be above 0.
  Pool(const Table& table, const EnsembleOptions& options, Context& context);

  // The first rows are a sample that took no notice of labels.
  Indices blind() const { return all_indices(blind_size); }
  // Those of them that are not flagged, or all if each is.
  Indices presumed_normal() const;
  // How many rows hold the label. Copies add no evidence.
  double count_of(Label label) const;
  // Whether groups hold more than copies. Few samples would then lack a row's group.
  bool has_wide_groups() const { return !table_folds.empty(); }

  std::size_t blind_size = 0, fold_count = 0;
  validation::Groups copies, groups;
  validation::Folds table_folds;  // of all the table's rows, if the groups are wide
  Values shares;                  // weights that undo the oversampling of labelled rows
  Draw more;                      // further rows, for the boosted trees alone
};

}  // namespace outskirts::ensemble
