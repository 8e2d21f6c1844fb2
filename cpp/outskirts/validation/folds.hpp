// Ways to divide rows into folds. Each is O(rows).
#pragma once

#include <cstdint>

#include "outskirts/base/matrix.hpp"

namespace outskirts::validation {

// Each row's fold, counted from 0.
using Folds = Indices;

inline constexpr std::size_t kUsualFolds = 5;

// Folds of even size. With fewer rows than folds, each row is a fold.
Folds random_folds(std::size_t rows, std::size_t count, std::uint64_t seed);
// Each fold takes an even share of the `marked` rows, and of the others.
Folds stratified_folds(const std::vector<bool>& marked, std::size_t count, std::uint64_t seed);

}  // namespace outskirts::validation
