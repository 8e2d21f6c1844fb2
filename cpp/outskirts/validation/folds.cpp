#include "outskirts/validation/folds.hpp"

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

Folds stratified_folds(const std::vector<bool>& marked, std::size_t count, std::uint64_t seed) {
  require(count > 0, "There must be a fold.");
  Folds folds(marked.size());
  Random random(seed);
  for (bool kind : {false, true}) {
    Indices rows = indices_where(marked.size(), [&](Index row) { return marked[row] == kind; });
    random.shuffle(rows);
    for (std::size_t i = 0; i < rows.size(); ++i) folds[rows[i]] = i % count;
  }
  return folds;
}

}  // namespace outskirts::validation
