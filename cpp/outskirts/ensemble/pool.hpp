// The bounded sample of the table that the members learn from.
//
// Rows are drawn and put into folds a whole group at a time, and a weight repeats its row. So no
// member needs to know of weights, and a row outside the pool has no copy inside it.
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
  // How many groups hold the label. Copies add no evidence.
  double count_of(Label label) const;

  std::size_t blind_size = 0, fold_count = 0;
  validation::Groups groups;
  Values shares;  // weights that undo the oversampling of labelled rows
  Draw more;      // further rows, for the boosted trees alone
};

}  // namespace outskirts::ensemble
