#include "outskirts/likelihood/forest_votes.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/labels/audit.hpp"

namespace outskirts::likelihood {

forest::ExtraTreesOptions noise_tolerant_trees(std::size_t rows, std::size_t flags,
                                               std::uint64_t seed) {
  return {.trees = 200,
          .column_share = 0.5,
          .least_leaf_rows = std::clamp<std::size_t>(rows / 20, 1, 10),
          .most_leaves = std::clamp<std::size_t>(std::sqrt(flags), 16, 64),
          .seed = seed};
}

Values from_forest(RowsView rows, IndexSpan flagged, std::uint64_t seed, Context& context) {
  if (flagged.empty() || flagged.size() >= rows.rows) return Values(rows.rows, flagged.empty());
  const Values votes =
      forest::ExtraTrees::fit(rows, flagged, noise_tolerant_trees(rows.rows, flagged.size(), seed),
                              context)
          .out_of_bag;
  Values likelihoods = labels::audit(votes, {flagged}, context).prior;
  for (double& likelihood : likelihoods) likelihood = 1 - likelihood;
  return likelihoods;
}

}  // namespace outskirts::likelihood
