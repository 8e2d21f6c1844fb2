#include "outskirts/cluster/kmeans.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "outskirts/base/statistics.hpp"
#include "outskirts/pairwise/panels.hpp"

namespace outskirts::cluster {
namespace {

constexpr std::size_t kMostSteps = 10;

Matrix seeds(RowsView rows, std::size_t clusters, Random& random, Context& context) {
  const pairwise::DistancePanels panels(rows);
  const auto distances_to = [&](Index row) {
    context.poll();
    Values found(panels.padded_rows());
    panels.squared_distances(rows.slice(row, row + 1), found.data());
    found.resize(rows.rows);
    return found;
  };
  Indices picks{random.below(rows.rows)};
  Values nearest = distances_to(picks[0]);
  for (double total = sum(nearest); picks.size() < clusters && total > 0;) {
    Values best;
    picks.emplace_back();
    for (int trial = 0; trial < 2 + static_cast<int>(std::log(clusters)); ++trial) {
      const Index candidate = random.weighted(nearest);
      Values next = distances_to(candidate);
      for (std::size_t i = 0; i < next.size(); ++i) next[i] = std::min(next[i], nearest[i]);
      if (const double left = sum(next); trial == 0 || left < total * (1 - 1e-9)) {
        total = left;
        picks.back() = candidate;
        best = std::move(next);
      }
    }
    nearest = std::move(best);
  }
  return gather(rows, picks);
}

}  // namespace

KMeans kmeans(RowsView rows, std::size_t clusters, Random& random, Context& context) {
  require_rows(rows, 1);
  Matrix centres = seeds(rows, clusters, random, context);
  KMeans found{{}, Indices(rows.rows)};
  for (std::size_t step = 0; step < kMostSteps; ++step) {
    const auto nearest = pairwise::DistancePanels(centres).nearest(rows, context);
    Matrix shifts(centres.rows, rows.columns);
    Values sizes(centres.rows);
    std::size_t moved = 0;
    for (std::size_t row = 0; row < rows.rows; ++row) {
      const Index label = nearest[row].row;
      moved += std::exchange(found.labels[row], label) != label;
      ++sizes[label];
      for (std::size_t c = 0; c < rows.columns; ++c) {
        shifts[label][c] += rows[row][c] - centres[label][c];
      }
    }
    for (std::size_t i = 0; i < centres.cells.size(); ++i) {
      centres.cells[i] += shifts.cells[i] / std::max(sizes[i / rows.columns], 1.0);
    }
    if (step > 0 && moved <= rows.rows / 200) break;
  }
  for (std::size_t k = 0; k < centres.rows; ++k)
    found.centres.emplace_back(centres[k], centres[k + 1]);
  return found;
}

}  // namespace outskirts::cluster
