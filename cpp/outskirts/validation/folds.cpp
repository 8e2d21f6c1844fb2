#include "outskirts/validation/folds.hpp"

#include <algorithm>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/random.hpp"

namespace outskirts::validation {

Folds random_folds(std::size_t rows, std::size_t count, std::uint64_t seed) {
  require(count > 0, "There must be a fold.");
  Folds folds = all_indices(rows);
  Random(seed).shuffle(folds);
  for (Index& fold : folds) fold %= count;
  return folds;
}

Folds stratified_folds(const Groups& groups, IndexSpan marked, std::size_t count,
                       std::uint64_t seed) {
  require(count > 0, "There must be a fold.");
  std::vector<bool> is_marked(group_count(groups));
  for (Index row : marked) is_marked[groups[row]] = true;
  Indices order = all_indices(is_marked.size());
  Random(seed).shuffle(order);
  std::ranges::stable_partition(order, [&](Index group) { return is_marked[group]; });
  Folds of_groups(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) of_groups[order[i]] = i % count;
  return gather(of_groups, groups);
}

}  // namespace outskirts::validation
