// The steps of fitting Gaussians, with vector lanes across rows. For kernels.cpp only.
#pragma once

#include "outskirts/simd/kernels.hpp"
#include "outskirts/simd/powers.hpp"
#include "outskirts/simd/tiles.hpp"

namespace outskirts::simd {
namespace {

constexpr std::size_t kTileQueries = kTileSums / kTileVectors<double>;

OUTSKIRTS_INLINE void centre_panel(const CentredRun& run, std::size_t panel, double* out) {
  const double* cells = run.panels + panel * kPanelRows * run.columns;
  for (std::size_t column = 0; column < run.columns; ++column) {
    OUTSKIRTS_UNROLL
    for (std::size_t lane = 0; lane < kPanelRows; lane += kDoubleLanes) {
      const std::size_t place = column * kPanelRows + lane;
      store(out + place, load(cells + place) - run.centre[column]);
    }
  }
}

void whitened_norms(const CentredRun& run, const double* whitener, double* out) {
  constexpr double kNoTerms[kTileQueries] = {};
  const double* factors[kTileQueries];
  Tile tile{factors, kNoTerms, kTileQueries, run.scratch, run.scratch, 1, 0, 1};
  for (std::size_t panel = 0; panel < run.panel_count; ++panel, out += kPanelRows) {
    centre_panel(run, panel, run.scratch);
    for (std::size_t row = 0; row < kPanelRows; row += kTileVectors<double> * kDoubleLanes) {
      Doubles norms[kTileVectors<double>] = {};
      auto add_square = [&](std::size_t, std::size_t place, Doubles value) {
        norms[(place - row) / kDoubleLanes] += value * value;
      };
      // The whitener is triangular, so each of its rows needs the columns up to its own only.
      for (tile.columns = 0; tile.columns < run.columns % kTileQueries;) {
        factors[0] = whitener + tile.columns++ * run.columns;
        register_tile<kPower, 1>(tile, 0, row, add_square);
      }
      while (tile.columns < run.columns) {
        for (const double*& factor : factors) factor = whitener + tile.columns++ * run.columns;
        register_tile<kPower, kTileQueries>(tile, 0, row, add_square);
      }
      for (std::size_t v = 0; v < kTileVectors<double>; ++v) {
        const Doubles cap = splat(kLargestNorm);
        store(out + row + v * kDoubleLanes, norms[v] < cap ? norms[v] : cap);
      }
    }
  }
}

void add_scatter(const CentredRun& run, const double* weights, std::size_t first, double* sums) {
  constexpr std::size_t kDown = kVectorBytes == 64 ? kScatterStep : 2, kAcross = kScatterStep;
  const std::size_t side = (run.columns + kScatterStep) / kScatterStep * kScatterStep;
  const std::size_t panel_cells = side * kPanelRows;
  for (std::size_t panel = 0; first == 0 && panel < run.panel_count; ++panel) {
    double* cells = run.scratch + panel * panel_cells;
    centre_panel(run, panel, cells);
    for (std::size_t place = run.columns * kPanelRows; place < panel_cells; place += kDoubleLanes) {
      store(cells + place, splat(1.0));
    }
  }
  for (std::size_t i = first; i <= run.columns && i < first + kScatterBand; i += kDown) {
    for (std::size_t j = 0; j <= i; j += kAcross) {
      Doubles totals[kDown][kAcross] = {};
      for (std::size_t row = 0; row < run.panel_count * kPanelRows; row += kDoubleLanes) {
        const double* cells = run.scratch + row / kPanelRows * panel_cells + row % kPanelRows;
        OUTSKIRTS_UNROLL
        for (std::size_t a = 0; a < kDown; ++a) {
          const Doubles weighted = load(weights + row) * load(cells + (i + a) * kPanelRows);
          OUTSKIRTS_UNROLL
          for (std::size_t b = 0; b < kAcross; ++b) {
            totals[a][b] += weighted * load(cells + (j + b) * kPanelRows);
          }
        }
      }
      OUTSKIRTS_UNROLL
      for (std::size_t a = 0; a < kDown; ++a) {
        OUTSKIRTS_UNROLL
        for (std::size_t b = 0; b < kAcross; ++b) {
          sums[(i + a) * side + j + b] +=
              folded(totals[a][b], [](auto x, auto y) { return x + y; });
        }
      }
    }
  }
}

void soft_max(double* terms, std::size_t term_count, double* peaks, double* totals) {
  constexpr double kLog2E = 1.4426950408889634;
  for (std::size_t row = 0; row < kRunRows; row += kDoubleLanes) {
    double* const end = terms + term_count * kRunRows + row;
    Doubles peak = splat(-kInfinity), total = {};
    for (double* term = terms + row; term != end; term += kRunRows) peak = max(peak, load(term));
    for (double* term = terms + row; term != end; term += kRunRows) {
      const Doubles share = exp2((load(term) - peak) * kLog2E);
      store(term, share);
      total += share;
    }
    const Doubles scale = 1.0 / total;
    for (double* term = terms + row; term != end; term += kRunRows) store(term, load(term) * scale);
    store(peaks + row, peak);
    store(totals + row, total);
  }
}

}  // namespace
}  // namespace outskirts::simd
