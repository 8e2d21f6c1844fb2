// Scans for trees. While growing, lanes run across columns, so one pass tries a split on every
// column at once; while scoring, they run across rows. For kernels.cpp only.
#pragma once

#include "outskirts/simd/kernels.hpp"
#include "outskirts/simd/vectors.hpp"

namespace outskirts::simd {
namespace {

// Calls `scan(first column, vectors)` for bands that are as wide as the registers allow, so that a
// row is fetched in few passes.
template <std::size_t kVectors = 6, class Scan>
OUTSKIRTS_INLINE void for_each_band(std::size_t first, std::size_t end, Scan scan) {
  for (; first + kVectors * kFloatLanes <= end; first += kVectors * kFloatLanes) {
    scan.template operator()<kVectors>(first);
  }
  if constexpr (kVectors > 1) for_each_band<kVectors - 1>(first, end, scan);
}

void widen_ranges(const NodeRows& shared, float* low, float* high) {
  const NodeRows node = shared;
  for_each_band(0, node.stride, [&]<std::size_t kVectors>(std::size_t first) {
    Floats lowest[kVectors], highest[kVectors];
    OUTSKIRTS_UNROLL
    for (std::size_t v = 0; v < kVectors; ++v) {
      lowest[v] = load(low + first + v * kFloatLanes);
      highest[v] = load(high + first + v * kFloatLanes);
    }
    for (std::size_t i = 0; i < node.count; ++i) {
      const float* cells = node.cells + node.picks[i] * node.stride + first;
      OUTSKIRTS_UNROLL
      for (std::size_t v = 0; v < kVectors; ++v) {
        lowest[v] = min(lowest[v], load(cells + v * kFloatLanes));
        highest[v] = max(highest[v], load(cells + v * kFloatLanes));
      }
    }
    OUTSKIRTS_UNROLL
    for (std::size_t v = 0; v < kVectors; ++v) {
      store(low + first + v * kFloatLanes, lowest[v]);
      store(high + first + v * kFloatLanes, highest[v]);
    }
  });
}

// From the last row back, since `widen_ranges` has just left those in the cache.
void count_at_most(const NodeRows& shared, const float* thresholds, float* counts) {
  const NodeRows node = shared;
  for_each_band(0, node.stride, [&]<std::size_t kVectors>(std::size_t first) {
    Counts found[kVectors] = {};
    for (std::size_t i = node.count; i-- > 0;) {
      const float* cells = node.cells + node.picks[i] * node.stride + first;
      OUTSKIRTS_UNROLL
      for (std::size_t v = 0; v < kVectors; ++v) {
        const Floats threshold = load(thresholds + first + v * kFloatLanes);
        found[v] = load(cells + v * kFloatLanes) <= threshold ? found[v] + 1 : found[v];
      }
    }
    OUTSKIRTS_UNROLL
    for (std::size_t v = 0; v < kVectors; ++v) {
      store(counts + first + v * kFloatLanes, __builtin_convertvector(found[v], Floats));
    }
  });
}

void move_above(const std::uint8_t* bins, std::uint8_t last, std::uint8_t from, std::uint8_t to,
                std::uint8_t* places, std::size_t count) {
  typedef std::uint8_t Bytes __attribute__((vector_size(kVectorBytes)));
  std::size_t i = 0;
  for (; i + kVectorBytes <= count; i += kVectorBytes) {
    const Bytes own = load_as<Bytes>(places + i);
    store(places + i, ((own == from) & (load_as<Bytes>(bins + i) > last)) ? Bytes{} + to : own);
  }
  for (; i < count; ++i) places[i] = places[i] == from && bins[i] > last ? to : places[i];
}

OUTSKIRTS_INLINE Counts turned(Counts at, Floats cells, const Turn& turn) {
  const Counts here = Counts{} + turn.here, right = Counts{} + turn.right;
#if defined(__AVX512F__)
  // GCC would join two masks by a further instruction.
  const auto is_above = _mm512_cmp_ps_mask(splat(turn.threshold), cells, _CMP_LT_OQ);
  const auto moves = _mm512_mask_cmpeq_epi32_mask(is_above, __m512i(at), __m512i(here));
  return Counts(_mm512_mask_mov_epi32(__m512i(at), moves, __m512i(right)));
#else
  return at ^ ((at == here) & (cells > turn.threshold) & (here ^ right));
#endif
}

void route(const Routing& shared, double* totals) {
  constexpr std::size_t kVectors = 8;
  const Routing forest = shared;
  // So many values cannot overflow their sum.
  const std::size_t batch = std::size_t{1} << forest.leaf_bits;
  for (std::size_t first = 0; first < kRoutedRows; first += kVectors * kFloatLanes) {
    const Turn* turn = forest.turns;
    for (std::size_t tree = 0; tree < forest.route_count;) {
      Counts sums[kVectors] = {};
      do {
        Counts at[kVectors];
        OUTSKIRTS_UNROLL
        for (Counts& places : at) places = Counts{} + forest.routes[tree].start;
        for (const Turn* end = turn + forest.routes[tree].turn_count; turn != end; ++turn) {
          const float* cells = forest.cells + turn->column * kRoutedRows + first;
          OUTSKIRTS_UNROLL
          for (std::size_t v = 0; v < kVectors; ++v) {
            at[v] = turned(at[v], load(cells + v * kFloatLanes), *turn);
          }
        }
        OUTSKIRTS_UNROLL
        for (std::size_t v = 0; v < kVectors; ++v) sums[v] += at[v] >> forest.leaf_bits;
      } while (++tree < forest.route_count && (tree & (batch - 1)) != 0);
      std::int32_t wholes[kVectors * kFloatLanes];
      OUTSKIRTS_UNROLL
      for (std::size_t v = 0; v < kVectors; ++v) store(wholes + v * kFloatLanes, sums[v]);
      for (std::size_t i = 0; i < kVectors * kFloatLanes; ++i) totals[first + i] += wholes[i];
    }
  }
}

}  // namespace
}  // namespace outskirts::simd
