#include "outskirts/likelihood/forest_votes.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/statistics.hpp"
#include "outskirts/forest/extra_trees.hpp"
#include "outskirts/labels/audit.hpp"

namespace outskirts::likelihood {
namespace {

// Trees too small to learn single wrong labels. They grow with the number of flags.
forest::ExtraTreesOptions noise_tolerant_trees(std::size_t rows, std::size_t flags,
                                               std::uint64_t seed) {
  return {.trees = 200,
          .column_share = 0.5,
          .least_leaf_rows = std::clamp<std::size_t>(rows / 20, 1, 10),
          .most_leaves = std::clamp<std::size_t>(std::sqrt(flags), 16, 64),
          .seed = seed};
}

}  // namespace

Values from_forest(RowsView rows, IndexSpan flagged, std::uint64_t seed, Context& context) {
  if (flagged.empty() || flagged.size() >= rows.rows) return Values(rows.rows, flagged.empty());
  const Values votes =
      forest::ExtraTrees::fit(rows, flagged, noise_tolerant_trees(rows.rows, flagged.size(), seed),
                              context)
          .out_of_bag;
  Values likelihoods = labels::audit(votes, {flagged}, context).prior;
  // An outlier that counts as normal bends a boundary more than a normal row that is left out. So
  // the likeliest outlier counts as a sure one, and the odds are made steeper and higher.
  constexpr double kSure = 0.999, kSteepness = 1.5, kLogOdds = 1;
  const double most = std::ranges::max(likelihoods);
  for (double& likelihood : likelihoods) {
    const double share = std::max(kSure * likelihood / most, 1e-12);
    likelihood = logistic(-kLogOdds - kSteepness * logit(share));
  }
  return likelihoods;
}

}  // namespace outskirts::likelihood
