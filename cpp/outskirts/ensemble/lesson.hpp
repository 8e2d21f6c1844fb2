// What the learners of one fold are taught. Nothing in it has seen a label of that fold.
#pragma once

#include "outskirts/ensemble/member.hpp"

namespace outskirts::ensemble {

struct Lesson {
  Lesson() = default;
  Lesson(const Views& views, const Pool& pool, std::size_t fold, const LessonOptions& options,
         std::uint64_t seed, Context& context);

  // Otherwise there is nothing to learn, and only `rows` and `flagged` are set.
  bool has_both_kinds() const { return !flagged.empty() && flagged.size() < rows.size(); }

  Indices rows;     // in the pool
  Indices flagged;  // among those
  forest::ExtraTrees small_trees;
  Values relevances;                  // per column of a view; they sum to 1
  Focus focus;                        // on the most relevant columns
  detectors::ExampleWeights weights;  // of the rows, as far as their labels are believed
};

}  // namespace outskirts::ensemble
