// Sets of rows as bits, for the sieve. For kernels.cpp only.
#pragma once

#include "outskirts/simd/kernels.hpp"
#include "outskirts/simd/vectors.hpp"

namespace outskirts::simd {
namespace {

typedef std::uint64_t SetBits __attribute__((vector_size(sizeof(RowSet)), may_alias));

void rows_at_most(const Ladder& shared, const float* cells, std::size_t count, RowSet* sets) {
  const Ladder ladder = shared;
  std::int32_t places[kSievedRows];
  // The top level has few keys, so there the lanes run across rows.
  const float* keys = ladder.keys + ladder.level_starts[0];
  for (std::size_t row = 0; row < count; row += kFloatLanes) {
    const Floats own = load(cells + row);
    Counts passed{};
    for (const float* key = keys; *key < static_cast<float>(kInfinity); ++key) passed -= own > *key;
    store(places + row, passed);
  }
  for (std::size_t level = 1; level < ladder.levels; ++level) {
    keys = ladder.keys + ladder.level_starts[level];
#pragma GCC unroll 4
    for (std::size_t row = 0; row < count; ++row) {
      const std::uint32_t first = places[row] * kLadderStep;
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
  constexpr std::size_t kAhead = 24;
  SetBits* const bits = reinterpret_cast<SetBits*>(nodes);
  for (std::size_t i = 0; i < count; ++i) {
    if (i + kAhead < count) __builtin_prefetch(cuts + forks[i + kAhead].cut);
    const auto [node, child, cut] = forks[i];
    const SetBits rows = bits[node], left = rows & reinterpret_cast<const SetBits*>(cuts)[cut];
    bits[child] = left;
    bits[child + std::size_t{1}] = rows ^ left;
  }
}

void unite_sets(const RowSet* sets, const std::uint32_t* picks, std::size_t count, RowSet* out) {
  SetBits all{};
  for (std::size_t i = 0; i < count; ++i) all |= reinterpret_cast<const SetBits*>(sets)[picks[i]];
  *reinterpret_cast<SetBits*>(out) = all;
}

}  // namespace
}  // namespace outskirts::simd
