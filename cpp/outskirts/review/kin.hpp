// What verdicts say of the other rows of the same entity: a card, a shop or a machine.
//
// Finds may come in runs on one entity, or have nothing to do with it. So the evidence counts as
// far as it would have foretold the verdicts so far.
#pragma once

#include <optional>

#include "outskirts/review/options.hpp"
#include "outskirts/review/verdicts.hpp"

namespace outskirts::review {

class Kin {
 public:
  // A NaN key is no entity. Without `times`, the rows' own order counts. The `labels` count as
  // verdicts until one overrules them.
  Kin(ValueSpan keys, ValueSpan times, const Verdicts& labels, const KinOptions& options);

  // Adds from 0 to `weight` to the worth of each row that lies near a find.
  // O(rows + verdicts * reach).
  void add_evidence(const Verdicts& verdicts, double weight, Values& worths) const;

 private:
  // Counts a verdict for the rows around its own, or with a `sign` of -1 takes it back.
  void spread(Verdict verdict, double sign, std::vector<Tally>& near) const;

  KinOptions options_;
  Indices order_, places_;  // the rows by key and time, and each row's place among them
  Values keys_;             // in that order
  Values nearness_;         // by the gap
  std::vector<std::optional<bool>> labels_;  // by place, whether each is a flag
  std::vector<Tally> near_labels_;
};

}  // namespace outskirts::review
