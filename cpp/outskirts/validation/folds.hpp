// Ways to divide rows into folds. Each is O(rows).
#pragma once

#include <cstdint>

#include "outskirts/validation/groups.hpp"

namespace outskirts::validation {

// Each row's fold, counted from 0.
using Folds = Indices;

inline constexpr std::size_t kUsualFolds = 5;

// Folds of even size. With fewer rows than folds, each row is a fold.
Folds random_folds(std::size_t rows, std::size_t count, std::uint64_t seed);
// Each fold takes an even share of the groups that hold a `marked` row, and of the others. With
// fewer groups than folds, each group is a fold.
Folds stratified_folds(const Groups& groups, IndexSpan marked, std::size_t count,
                       std::uint64_t seed);

}  // namespace outskirts::validation
