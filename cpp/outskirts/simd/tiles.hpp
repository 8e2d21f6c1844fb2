// Register tiles: a few queries against a few vectors of rows, fused with what consumes them.
// For kernels.cpp only.
#pragma once

#include "outskirts/simd/kernels.hpp"
#include "outskirts/simd/powers.hpp"

namespace outskirts::simd {
namespace {

constexpr std::size_t kTileSums = kVectorBytes == 64 ? 16 : 8;
template <class Real>
constexpr std::size_t kTileVectors = kVectorBytes == 64 ? kPanelRows / kLanesOf<Real> : 2;

// Rows are taken about the columns' medians, so most cells of a category's or a flag's column are
// zero. A dot product that passes over those gives the same bits in less time.
struct UsedColumns {
  static constexpr std::size_t kMost = 4096;

  // Finds the columns in which any of the queries is not zero, and returns how many there are.
  template <std::size_t kQueries, class Real>
  OUTSKIRTS_INLINE std::size_t find(const Real* const* queries, std::size_t columns) {
    std::size_t count = 0;
    for (std::size_t first = 0; first < columns; first += 64) {
      bits[first / 64] = columns_where<Real>(first, columns, [&](std::size_t c) OUTSKIRTS_INLINED {
        VectorOf<Real> largest{};
        OUTSKIRTS_UNROLL
        for (std::size_t q = 0; q < kQueries; ++q) {
          largest = max(largest, max(load(queries[q] + c), -load(queries[q] + c)));
        }
        return ~lanes_at_most(largest, VectorOf<Real>{});
      });
      count += __builtin_popcountll(bits[first / 64]);
    }
    return count;
  }

  std::uint64_t bits[kMost / 64];
};

// Every pair goes through the same operations in the same order, whatever the tile's shape, so a
// query's result does not depend on its batch.
template <Pairing kPairing, std::size_t kQueries, bool kSkips = false, class Real, class Consume>
OUTSKIRTS_INLINE void register_tile(const TileIn<Real>& tile, std::size_t query, std::size_t row,
                                    Consume& consume, const UsedColumns* used = nullptr) {
  using Vector = VectorOf<Real>;
  constexpr std::size_t kLanes = kLanesOf<Real>, kVectors = kTileVectors<Real>;
  const Real* cells = tile.panels + (row - row % kPanelRows) * tile.columns + row % kPanelRows;
  Vector sums[kQueries][kVectors];
  OUTSKIRTS_UNROLL
  for (std::size_t q = 0; q < kQueries; ++q) {
    OUTSKIRTS_UNROLL
    for (std::size_t v = 0; v < kVectors; ++v) {
      const Real* row_terms = tile.row_terms + row + v * kLanes;
      if constexpr (kPairing == kPower) sums[q][v] = splat(tile.query_terms[query + q]);
      if constexpr (kPairing == kSquaredDistance) sums[q][v] = load(row_terms);
      if constexpr (kPairing == kGaussianByDistance) sums[q][v] = Vector{};
      if constexpr (kPairing == kGaussianByDot) {
        sums[q][v] = load(row_terms) + tile.query_terms[query + q];
      }
    }
  }
  const auto add_column = [&](std::size_t column) OUTSKIRTS_INLINED {
    OUTSKIRTS_UNROLL
    for (std::size_t q = 0; q < kQueries; ++q) {
      const Vector coordinate = splat(tile.queries[query + q][column]);
      OUTSKIRTS_UNROLL
      for (std::size_t v = 0; v < kVectors; ++v) {
        const Vector rows = load(cells + column * kPanelRows + v * kLanes);
        if constexpr (kPairing == kPower || kPairing == kGaussianByDot) {
          sums[q][v] += coordinate * rows;
        } else {
          sums[q][v] += (coordinate - rows) * (coordinate - rows);
        }
      }
    }
  };
  if constexpr (kSkips) {
    for (std::size_t first = 0; first < tile.columns; first += 64) {
      for (std::uint64_t left = used->bits[first / 64]; left != 0; left &= left - 1) {
        add_column(first + __builtin_ctzll(left));
      }
    }
  } else {
    for (std::size_t column = 0; column < tile.columns; ++column) add_column(column);
  }
  OUTSKIRTS_UNROLL
  for (std::size_t q = 0; q < kQueries; ++q) {
    OUTSKIRTS_UNROLL
    for (std::size_t v = 0; v < kVectors; ++v) {
      Vector value = sums[q][v];
      if constexpr (kPairing == kGaussianByDot) value = exp2(value);
      if constexpr (kPairing == kGaussianByDistance) value = exp2(value * Real{-0.5});
      if constexpr (kPairing == kPower) {
        for (int power = 1; power < tile.degree; ++power) value *= sums[q][v];
      }
      consume(query + q, row + v * kLanes, value);
    }
  }
}

// Rows go in the outer loop, so each panel is read from memory once for all the queries.
template <Pairing kPairing, class Real, class Consume>
OUTSKIRTS_INLINE void sweep(const TileIn<Real> tile, Consume consume) {
  constexpr std::size_t kQueries = kTileSums / kTileVectors<Real>;
  const std::size_t rows = tile.panel_count * kPanelRows, groups = tile.query_count / kQueries;
  UsedColumns used[kMaxTileQueries / kQueries];
  bool skips = kPairing == kGaussianByDot && tile.panel_count > 1 &&
               tile.columns >= kFewestSparseColumns && tile.columns <= UsedColumns::kMost;
  for (std::size_t group = 0, count = 0; skips && group < groups; ++group) {
    count += used[group].template find<kQueries>(tile.queries + group * kQueries, tile.columns);
    skips = 8 * count < 7 * (group + 1) * tile.columns;
  }
  for (std::size_t row = 0; row < rows; row += kTileVectors<Real> * kLanesOf<Real>) {
    std::size_t query = 0;
    if constexpr (kPairing == kGaussianByDot) {
      for (; skips && query + kQueries <= tile.query_count; query += kQueries) {
        register_tile<kPairing, kQueries, true>(tile, query, row, consume, used + query / kQueries);
      }
    }
    for (; query + kQueries <= tile.query_count; query += kQueries) {
      register_tile<kPairing, kQueries>(tile, query, row, consume);
    }
    for (; query < tile.query_count; ++query) register_tile<kPairing, 1>(tile, query, row, consume);
  }
}

template <Pairing kPairing, class Real>
void store_tile(const TileIn<Real>& tile, Real* const* out_rows) {
  sweep<kPairing>(tile, [=](std::size_t query, std::size_t row, VectorOf<Real> values) {
    store(out_rows[query] + row, values);
  });
}

template <Pairing kPairing, class Real>
void sum_tile(const TileIn<Real>& tile, const Real* weights, double* out) {
  VectorOf<Real> totals[kMaxTileQueries];
  for (std::size_t query = 0; query < tile.query_count; ++query) totals[query] = VectorOf<Real>{};
  sweep<kPairing>(tile, [&](std::size_t query, std::size_t row, VectorOf<Real> values) {
    totals[query] += values * load(weights + row);
  });
  for (std::size_t query = 0; query < tile.query_count; ++query) {
    out[query] = folded(totals[query], [](auto a, auto b) { return a + b; });
  }
}

void nearest_in_tile(const Tile& tile, std::uint32_t* out_rows, double* out_squared_distances) {
  Doubles lowest[kMaxTileQueries], positions[kMaxTileQueries];
  for (std::size_t query = 0; query < tile.query_count; ++query) {
    lowest[query] = splat(kInfinity);
    positions[query] = Doubles{};
  }
  sweep<kSquaredDistance>(tile, [&](std::size_t query, std::size_t row, Doubles values) {
    const Doubles here =
        lane_numbers<double>() + static_cast<double>(static_cast<std::int64_t>(row));
    positions[query] = values < lowest[query] ? here : positions[query];
    lowest[query] = min(values, lowest[query]);
  });
  for (std::size_t query = 0; query < tile.query_count; ++query) {
    out_rows[query] = position_of_lowest(lowest[query], positions[query]);
    out_squared_distances[query] = lowest_lane(lowest[query]);
  }
}

double multiply_add_peak(std::size_t rounds, double* sink) {
  constexpr std::size_t kChains = 12;
  const Doubles factor = splat(*sink);
  Doubles chains[kChains];
  for (std::size_t i = 0; i < kChains; ++i) chains[i] = splat(static_cast<double>(i));
  for (std::size_t round = 0; round < rounds; ++round) {
    OUTSKIRTS_UNROLL
    for (std::size_t i = 0; i < kChains; ++i) chains[i] = chains[i] * factor + factor;
  }
  OUTSKIRTS_UNROLL
  for (std::size_t i = 1; i < kChains; ++i) chains[0] += chains[i];
  *sink = lowest_lane(chains[0]);
  return static_cast<double>(rounds * kChains * kDoubleLanes);
}

}  // namespace
}  // namespace outskirts::simd
