// Single-precision distances to the nearest row in each lane. For kernels.cpp only.
#pragma once

#include "outskirts/simd/kernels.hpp"
#include "outskirts/simd/vectors.hpp"

namespace outskirts::simd {
namespace {

typedef std::uint32_t Tags __attribute__((vector_size(kVectorBytes)));

constexpr std::size_t kBankVectors = kBankLanes / kFloatLanes;
constexpr std::size_t kBankQueries = kBankVectors == 4 ? 2 : 8 / kBankVectors;

// Rounded once, even where the CPU cannot fuse, since a second rounding in single precision
// would show in a score's seventh digit.
OUTSKIRTS_INLINE Floats add_square(Floats total, Floats gap) {
#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
  return total + gap * gap;
#else
  typedef double Wide __attribute__((vector_size(2 * kVectorBytes)));
  const Wide wide = __builtin_convertvector(gap, Wide);
  return __builtin_convertvector(__builtin_convertvector(total, Wide) + wide * wide, Floats);
#endif
}

template <std::size_t kQueries>
OUTSKIRTS_INLINE void search_bank(const LaneSearch& search, std::size_t query) {
  const float* queries = search.queries + query;
  const float* cells = search.cells;
  Floats lowest[kQueries][kBankVectors];
  for (auto& vectors : lowest) {
    for (Floats& vector : vectors) vector = splat(__builtin_inff());
  }
  for (std::size_t layer = 0; layer < search.layers; ++layer) {
    Floats sums[kQueries][kBankVectors] = {};
    for (std::size_t column = 0; column < search.columns; ++column, cells += kBankLanes) {
      OUTSKIRTS_UNROLL
      for (std::size_t q = 0; q < kQueries; ++q) {
        const Floats coordinate = splat(queries[column * search.query_stride + q]);
        OUTSKIRTS_UNROLL
        for (std::size_t v = 0; v < kBankVectors; ++v) {
          sums[q][v] = add_square(sums[q][v], coordinate - load(cells + v * kFloatLanes));
        }
      }
    }
    OUTSKIRTS_UNROLL
    for (std::size_t q = 0; q < kQueries; ++q) {
      OUTSKIRTS_UNROLL
      for (std::size_t v = 0; v < kBankVectors; ++v) {
        if (search.query_tags) {
          const Tags tags = load_as<Tags>(search.row_tags + layer * kBankLanes + v * kFloatLanes);
          sums[q][v] = tags == search.query_tags[query + q] ? lowest[q][v] : sums[q][v];
        }
        lowest[q][v] = min(lowest[q][v], sums[q][v]);
      }
    }
  }
  for (std::size_t q = 0; q < kQueries; ++q) {
    __builtin_memcpy(search.out + (query + q) * search.out_stride, lowest[q], sizeof lowest[q]);
  }
}

void nearest_by_lane(const LaneSearch& shared) {
  const LaneSearch search = shared;
  std::size_t query = 0;
  for (; query + kBankQueries <= search.query_count; query += kBankQueries) {
    search_bank<kBankQueries>(search, query);
  }
  for (; query < search.query_count; ++query) search_bank<1>(search, query);
}

// The largest square that has fewer than `nearest` below it.
OUTSKIRTS_INLINE float last_of_nearest(const float* squares, std::size_t count,
                                       std::size_t nearest) {
  Floats last{};
  for (std::size_t first = 0; first < count; first += kFloatLanes) {
    const Floats own = load(squares + first);
    Counts below[4] = {};
    for (std::size_t i = 0; i < count; i += 4) {
      OUTSKIRTS_UNROLL
      for (std::size_t k = 0; k < 4; ++k) below[k] = squares[i + k] < own ? below[k] + 1 : below[k];
    }
    const Counts rank = below[0] + below[1] + below[2] + below[3];
    last = max(last, rank < static_cast<std::int32_t>(nearest) ? own : Floats{});
  }
  return folded(last, [](auto a, auto b) { return a > b ? a : b; });
}

double mean_root(const float* squares, std::size_t count, std::size_t nearest) {
  typedef double Wide __attribute__((vector_size(2 * kVectorBytes)));
  const float last = nearest < count ? last_of_nearest(squares, count, nearest) : __builtin_inff();
  Doubles totals{};
  Counts met{};
  for (std::size_t first = 0; first < count; first += kFloatLanes) {
    const Floats own = load(squares + first);
    const Wide roots = __builtin_convertvector(own < last ? sqrt(own) : Floats{}, Wide);
    const double* halves = reinterpret_cast<const double*>(&roots);
    totals += load(halves) + load(halves + kDoubleLanes);
    met -= own < last;
  }
  const auto plus = [](auto a, auto b) { return a + b; };
  const double total = folded(totals, plus), below = folded(met, plus);
  if (last == __builtin_inff()) return below > 0 ? total / below : 0;
  return (total + (nearest - below) * __builtin_sqrtf(last)) / nearest;
}

}  // namespace
}  // namespace outskirts::simd
