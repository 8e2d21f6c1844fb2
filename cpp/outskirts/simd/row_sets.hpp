// Sets of rows as bits, for the sieve. For kernels.cpp only.
#pragma once

#include "outskirts/simd/kernels.hpp"
#include "outskirts/simd/vectors.hpp"

namespace outskirts::simd {
namespace {

typedef std::uint64_t SetBits __attribute__((vector_size(sizeof(RowSet)), may_alias));

void rows_at_most(const Ladder& shared, const float* cells, std::size_t count, RowSet* sets) {
  const Ladder ladder = shared;
  std::uint32_t places[kSievedRows] = {};
  for (std::size_t level = 0; level < ladder.levels; ++level) {
    const float* keys = ladder.keys + ladder.level_starts[level];
    for (std::size_t row = 0; row < count; ++row) {
      const std::size_t first = places[row] * kLadderStep;
      unsigned reached = 0;
      OUTSKIRTS_UNROLL
      for (std::size_t i = 0; i < kLadderStep; i += kFloatLanes) {
        reached |= lanes_at_most(splat(cells[row]), load(keys + first + i)) << i;
      }
      places[row] = first + __builtin_ctz(reached);
    }
  }
  __builtin_memset(sets, 0, (ladder.thresholds + 1) * sizeof(RowSet));
  for (std::size_t row = 0; row < count; ++row)
    sets[places[row]].words[row / 64] |= std::uint64_t{1} << row % 64;
  SetBits* const bits = reinterpret_cast<SetBits*>(sets);
  SetBits so_far{};
  for (std::size_t cut = 0; cut < ladder.thresholds; ++cut) bits[cut] = so_far |= bits[cut];
}

void fork_sets(const Fork* forks, std::size_t count, const RowSet* cuts, RowSet* nodes) {
  SetBits* const bits = reinterpret_cast<SetBits*>(nodes);
  for (std::size_t i = 0; i < count; ++i) {
    const auto [node, child, cut] = forks[i];
    const SetBits rows = bits[node], left = rows & reinterpret_cast<const SetBits*>(cuts)[cut];
    bits[child] = left;
    bits[child + std::size_t{1}] = rows ^ left;
  }
}

}  // namespace
}  // namespace outskirts::simd
