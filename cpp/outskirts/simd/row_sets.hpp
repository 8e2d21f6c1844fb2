// Sets of rows as bits, for the sieve. For kernels.cpp only.
#pragma once

#include "outskirts/simd/kernels.hpp"
#include "outskirts/simd/vectors.hpp"

namespace outskirts::simd {
namespace {

typedef std::uint64_t SetBits __attribute__((vector_size(sizeof(RowSet)), may_alias));
constexpr std::size_t kSetWords = kSievedRows / 64;
constexpr std::uint32_t kRun = SetStarts::kThresholds;

OUTSKIRTS_INLINE std::uint32_t set_of(std::uint32_t cut, const SetStarts* starts) {
  return starts[cut / kRun].before +
         __builtin_popcount(starts[cut / kRun].bits << (kRun - 1 - cut % kRun));
}

// A block's cells of one column. A common value, as of a category or a flag, stands once.
struct FewerCells {
  static constexpr std::size_t kMostCommon = 32, kRowsWorthASet = 8;

  OUTSKIRTS_INLINE FewerCells(const float* cells, RowSet left) {
    std::size_t covered = 0;
    for (std::size_t w = 0; w < kSetWords; ++w) {
      while (left.words[w] != 0 && common < kMostCommon &&
             covered + kRowsWorthASet >= kRowsWorthASet * common) {
        values[common] = cells[64 * w + __builtin_ctzll(left.words[w])];
        covered += take_equal(cells, values[common], left, sets[common]);
        ++common;
      }
    }
    count = common;
    for (std::size_t w = 0; w < kSetWords; ++w) {
      for (std::uint64_t bits = left.words[w]; bits != 0; bits &= bits - 1, ++count)
        values[count] = cells[rows[count] = 64 * w + __builtin_ctzll(bits)];
    }
    store(values + count, Floats{});
  }

  OUTSKIRTS_INLINE static std::size_t take_equal(const float* cells, float value, RowSet& from,
                                                 RowSet& equal) {
    std::size_t taken = 0;
    for (std::size_t w = 0; w < kSetWords; ++w) {
      std::uint64_t bits = 0;
      OUTSKIRTS_UNROLL
      for (std::size_t i = 0; i < 64; i += kFloatLanes) {
        const Floats own = load(cells + 64 * w + i);
        bits |= std::uint64_t{lanes_at_most(max(own, splat(value)), min(own, splat(value)))} << i;
      }
      from.words[w] ^= equal.words[w] = bits & from.words[w];
      taken += __builtin_popcountll(equal.words[w]);
    }
    return taken;
  }

  // The first `common` values have `sets` of rows, and the others one of the `rows`.
  std::size_t common = 0, count;
  float values[kSievedRows + kFloatLanes];
  RowSet sets[kMostCommon];
  std::uint32_t rows[kSievedRows];
};

// For each cell, how many thresholds lie below it.
OUTSKIRTS_INLINE void climb(const Ladder ladder, const float* cells, std::size_t count,
                            std::uint32_t* places) {
  // The top level has few keys, so there the lanes run across rows.
  const float* keys = ladder.keys + ladder.level_starts[0];
  for (std::size_t row = 0; row < count; row += kFloatLanes) {
    const Floats own = load(cells + row);
    Counts passed{};
    for (const float* key = keys; *key < static_cast<float>(kInfinity); ++key) passed -= own > *key;
    __builtin_memcpy(places + row, &passed, sizeof passed);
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
}

std::uint32_t rows_at_most(const Ladder& ladder, const float* cells, const RowSet& rows,
                           SetStarts* starts, RowSet* sets, std::uint32_t used) {
  const FewerCells fewer(cells, rows);
  std::uint32_t places[kSievedRows];
  climb(ladder, fewer.values, fewer.count, places);
  const std::size_t words = ladder.thresholds / kRun + 1;
  __builtin_memset(starts, 0, words * sizeof(SetStarts));
  for (std::size_t i = 0; i < fewer.count; ++i)
    starts[places[i] / kRun].bits |= std::uint32_t{1} << places[i] % kRun;
  std::uint32_t last = used;  // the first set is empty
  for (std::size_t word = 0; word < words; ++word) {
    starts[word].before = last;
    last += __builtin_popcount(starts[word].bits);
  }
  __builtin_memset(sets + used, 0, (last + 1 - used) * sizeof(RowSet));
  SetBits* const bits = reinterpret_cast<SetBits*>(sets);
  for (std::size_t i = 0; i < fewer.common; ++i)
    bits[set_of(places[i], starts)] |= reinterpret_cast<const SetBits*>(fewer.sets)[i];
  for (std::size_t i = fewer.common; i < fewer.count; ++i) {
    const std::uint32_t row = fewer.rows[i];
    sets[set_of(places[i], starts)].words[row / 64] |= std::uint64_t{1} << row % 64;
  }
  SetBits so_far{};
  for (std::size_t set = used; set <= last; ++set) bits[set] = so_far |= bits[set];
  return last + 1;
}

void fork_sets(const Fork* forks, std::size_t count, const SetStarts* starts, const RowSet* sets,
               RowSet* slots) {
  constexpr std::size_t kAhead = 64;
  SetBits* const bits = reinterpret_cast<SetBits*>(slots);
  for (std::size_t i = 0; i < count; ++i) {
    if (i + kAhead < count) __builtin_prefetch(forks + i + kAhead);
    const auto [left, right, cut] = forks[i];
    const SetBits rows = bits[right];
    const SetBits passing = rows & reinterpret_cast<const SetBits*>(sets)[set_of(cut, starts)];
    bits[left] = passing;
    bits[right] = rows ^ passing;
  }
}

void unite_sets(const RowSet* sets, const std::uint32_t* picks, std::size_t count, RowSet* out) {
  SetBits all{};
  for (std::size_t i = 0; i < count; ++i) all |= reinterpret_cast<const SetBits*>(sets)[picks[i]];
  *reinterpret_cast<SetBits*>(out) = all;
}

}  // namespace
}  // namespace outskirts::simd
