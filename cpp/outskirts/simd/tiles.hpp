// Register tiles: a few queries against a few vectors of rows, fused with what consumes them.
// For kernels.cpp only.
#pragma once

#include "outskirts/simd/kernels.hpp"
#include "outskirts/simd/vectors.hpp"

namespace outskirts::simd {
namespace {

constexpr std::size_t kTileQueries = 4;
constexpr std::size_t kTileVectors = kVectorBytes == 64 ? 4 : 2;

// Every pair goes through the same operations in the same order, whatever the tile's shape, so a
// query's result does not depend on its batch.
template <Pairing kPairing, std::size_t kQueries, class Consume>
OUTSKIRTS_INLINE void register_tile(const Tile& tile, std::size_t query, std::size_t row,
                                    Consume& consume) {
  const double* cells = tile.panels + (row - row % kPanelRows) * tile.columns + row % kPanelRows;
  Doubles sums[kQueries][kTileVectors];
  OUTSKIRTS_UNROLL
  for (std::size_t q = 0; q < kQueries; ++q) {
    OUTSKIRTS_UNROLL
    for (std::size_t v = 0; v < kTileVectors; ++v) {
      const double* row_terms = tile.row_terms + row + v * kDoubleLanes;
      if constexpr (kPairing == kPower) sums[q][v] = splat(tile.query_terms[query + q]);
      if constexpr (kPairing == kSquaredDistance) sums[q][v] = load(row_terms);
      if constexpr (kPairing == kGaussianByDistance) sums[q][v] = Doubles{};
      if constexpr (kPairing == kGaussianByDot) {
        sums[q][v] = load(row_terms) + tile.query_terms[query + q];
      }
    }
  }
  for (std::size_t column = 0; column < tile.columns; ++column, cells += kPanelRows) {
    OUTSKIRTS_UNROLL
    for (std::size_t q = 0; q < kQueries; ++q) {
      const Doubles coordinate = splat(tile.queries[query + q][column]);
      OUTSKIRTS_UNROLL
      for (std::size_t v = 0; v < kTileVectors; ++v) {
        const Doubles rows = load(cells + v * kDoubleLanes);
        if constexpr (kPairing == kPower || kPairing == kGaussianByDot) {
          sums[q][v] += coordinate * rows;
        } else {
          sums[q][v] += (coordinate - rows) * (coordinate - rows);
        }
      }
    }
  }
  OUTSKIRTS_UNROLL
  for (std::size_t q = 0; q < kQueries; ++q) {
    OUTSKIRTS_UNROLL
    for (std::size_t v = 0; v < kTileVectors; ++v) {
      Doubles value = sums[q][v];
      if constexpr (kPairing == kGaussianByDot) value = exp2(value);
      if constexpr (kPairing == kGaussianByDistance) value = exp2(value * -0.5);
      if constexpr (kPairing == kPower) {
        for (int power = 1; power < tile.degree; ++power) value *= sums[q][v];
      }
      consume(query + q, row + v * kDoubleLanes, value);
    }
  }
}

// Rows go in the outer loop, so each panel is read from memory once for all the queries.
template <Pairing kPairing, class Consume>
OUTSKIRTS_INLINE void sweep(const Tile tile, Consume consume) {
  const std::size_t rows = tile.panel_count * kPanelRows;
  for (std::size_t row = 0; row < rows; row += kTileVectors * kDoubleLanes) {
    std::size_t query = 0;
    for (; query + kTileQueries <= tile.query_count; query += kTileQueries) {
      register_tile<kPairing, kTileQueries>(tile, query, row, consume);
    }
    for (; query < tile.query_count; ++query) register_tile<kPairing, 1>(tile, query, row, consume);
  }
}

template <Pairing kPairing>
void store_tile(const Tile& tile, double* const* out_rows) {
  sweep<kPairing>(tile, [=](std::size_t query, std::size_t row, Doubles values) {
    store(out_rows[query] + row, values);
  });
}

template <Pairing kPairing>
void sum_tile(const Tile& tile, const double* weights, double* out) {
  Doubles totals[kMaxTileQueries];
  for (std::size_t query = 0; query < tile.query_count; ++query) totals[query] = Doubles{};
  sweep<kPairing>(tile, [&](std::size_t query, std::size_t row, Doubles values) {
    totals[query] += values * load(weights + row);
  });
  for (std::size_t query = 0; query < tile.query_count; ++query) {
    out[query] = 0;
    for (std::size_t lane = 0; lane < kDoubleLanes; ++lane) out[query] += totals[query][lane];
  }
}

void nearest_in_tile(const Tile& tile, std::uint32_t* out_rows, double* out_squared_distances) {
  Doubles lowest[kMaxTileQueries], positions[kMaxTileQueries];
  for (std::size_t query = 0; query < tile.query_count; ++query) {
    lowest[query] = splat(kInfinity);
    positions[query] = Doubles{};
  }
  sweep<kSquaredDistance>(tile, [&](std::size_t query, std::size_t row, Doubles values) {
    const Doubles here = lane_numbers() + static_cast<double>(static_cast<std::int64_t>(row));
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
