#include "outskirts/base/random.hpp"

#include <bit>
#include <cmath>
#include <numbers>
#include <utility>

#include "outskirts/base/statistics.hpp"

namespace outskirts {

double Random::normal() {
  const double length = std::sqrt(-2 * std::log(1 - uniform()));
  return length * std::cos(2 * std::numbers::pi * uniform());
}

void Random::shuffle(std::span<Index> items) {
  for (std::size_t left = items.size(); left > 1; --left) {
    std::swap(items[left - 1], items[below(left)]);
  }
}

// Floyd's algorithm, on a bit set.
Indices Random::sample(std::size_t count, std::size_t most) {
  if (most >= count) return all_indices(count);
  std::vector<std::uint64_t> taken((count + 63) / 64);
  for (std::size_t last = count - most; last < count; ++last) {
    std::size_t pick = below(last + 1);
    if ((taken[pick / 64] >> (pick % 64)) & 1) pick = last;
    taken[pick / 64] |= std::uint64_t{1} << (pick % 64);
  }
  Indices picks;
  picks.reserve(most);
  for (std::size_t word = 0; word < taken.size(); ++word) {
    for (std::uint64_t left = taken[word]; left != 0; left &= left - 1) {
      picks.push_back(static_cast<Index>(word * 64 + std::countr_zero(left)));
    }
  }
  return picks;
}

Index Random::weighted(ValueSpan weights) {
  double remaining = uniform() * sum(weights);
  Index pick = 0;
  for (Index i = 0; i < weights.size() && remaining >= 0; ++i) {
    if (weights[i] > 0) pick = i;
    remaining -= weights[i];
  }
  return pick;
}

// Systematic sampling (Madow, 1949).
Indices Random::weighted(ValueSpan weights, std::size_t count) {
  const double step = sum(weights) / count;
  double ahead = uniform() * step;
  Indices picks;
  for (Index i = 0; i < weights.size() && step > 0; ++i) {
    for (ahead -= weights[i]; ahead < 0 && picks.size() < count; ahead += step) picks.push_back(i);
  }
  shuffle(picks);
  return picks;
}

}  // namespace outskirts
