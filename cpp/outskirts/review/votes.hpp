// Extremely randomised trees (Geurts, Ernst and Wehenkel, 2006) that tell finds from cleared rows.
//
// They are grown anew after each verdict, on the sketch's bytes. A row's vote is the mean share of
// finds in its leaves. It costs O(trees * splits) byte operations, sixteen rows at a time.
#pragma once

#include "outskirts/review/sketch.hpp"
#include "outskirts/review/verdicts.hpp"

namespace outskirts::review {

class Votes {
 public:
  Votes(const Sketch& sketch, const Verdicts& verdicts, const VoteOptions& options,
        std::uint64_t seed, Context& context);

  // For every row. In a large table only some of the trees vote.
  std::vector<float> rough(Context& context) const;
  std::vector<float> of(IndexSpan rows, Context& context) const;

 private:
  class Grower;
  // The children of split i are the nodes 2i + 1 and 2i + 2.
  struct Split {
    Index column;
    std::uint8_t node, threshold;
  };
  struct Tree {
    std::vector<Split> splits;
    std::vector<float> shares;
  };

  std::vector<float> votes(const std::vector<const std::uint8_t*>& columns, std::size_t rows,
                           std::size_t trees, Context& context) const;

  const Sketch& sketch_;
  const VoteOptions& options_;
  std::vector<Tree> trees_;  // none before the first find
};

}  // namespace outskirts::review
