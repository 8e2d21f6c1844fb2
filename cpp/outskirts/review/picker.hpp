// Picks the rows that are most worth a reviewer's look: active search (Garnett and others, 2012).
//
// A row's worth adds up how unusual it is, the votes of trees grown on the verdicts, and its
// likeness to finds and to cleared rows. The weights follow how the search is going.
//
// A picker never changes. Its picks depend on the verdicts that it is handed and on nothing else,
// so a review can be undone, resumed and shared. A call takes time linear in the rows.
#pragma once

#include "outskirts/review/kin.hpp"
#include "outskirts/review/likeness.hpp"

namespace outskirts::review {

// A table, and what a detector has made of it.
struct Scan {
  RowsView rows;
  Indices categorical;
  ValueSpan scores;
  ValueSpan probabilities;     // of being an outlier
  IndexSpan flagged, cleared;  // the labels that somebody gave, and not by default
  RowsView keys;               // a line for each kind of entity, with a cell for each row
  ValueSpan times;             // may be empty
};

struct Picks {
  Indices rows;
  Values chances;  // of a find
};

class Picker {
 public:
  Picker(const Scan& scan, const PickerOptions& options, Context& context);

  // The best `count` of the rows that are open, or all of them. Each is picked as if those before
  // it may turn out normal. A row with a verdict must not be open.
  Picks next(const Verdicts& verdicts, std::span<const bool> is_open, std::size_t count,
             Context& context) const;
  // The probabilities of these rows, moved by the verdicts on rows like them.
  Values probabilities_of(IndexSpan rows, const Verdicts& verdicts, Context& context) const;
  // The likeness of each of the `others` to the `row`.
  Values likeness_to(Index row, IndexSpan others, Context& context) const;

 private:
  Verdicts latest_of(const Verdicts& verdicts) const;
  std::vector<Tally> tallies_around(const Likeness::Rows& rows, const Verdicts& verdicts,
                                    double least, Context& context) const;
  double recent_share(const Verdicts& verdicts) const;
  double coherence_of(const Verdicts& verdicts, Context& context) const;
  Weights weights_for(std::size_t verdicts, double recent, double coherence) const;
  Indices shortlist(ValueSpan worths, std::span<const bool> is_open, std::size_t count,
                    std::uint64_t seed) const;
  Indices varied(ValueSpan worths, IndexSpan rows, const Likeness::Rows& laid_out,
                 std::size_t count, double weight, Context& context) const;
  void check(const Verdicts& verdicts) const;

  PickerOptions options_;
  Sketch sketch_;
  Likeness likeness_;
  std::vector<Kin> kins_;
  Values log_odds_;    // the audit's
  Verdicts labels_;    // a sample of those that the audit bears out
  double taught_ = 0;  // from 0 to 1
};

}  // namespace outskirts::review
