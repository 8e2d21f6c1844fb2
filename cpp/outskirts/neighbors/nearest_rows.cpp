#include "outskirts/neighbors/nearest_rows.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "outskirts/base/errors.hpp"

namespace outskirts::neighbors {
namespace {

NearestRows find_rows(RowsView rows, RowsView queries, std::size_t k, bool skip_own,
                      Context& context) {
  require(k >= 1, "n_neighbors must be at least 1.");
  require_rows(rows, std::min(k, kMaxRows) + skip_own);
  Indices location_of;
  const NeighborIndex index(rows, location_of, context);
  Indices starts(index.size() + 1), members(rows.rows);
  std::partial_sum(index.counts().begin(), index.counts().end(), starts.begin());
  for (Index row = rows.rows; row-- > 0;) members[--starts[location_of[row]]] = row;

  NearestRows nearest{Matrix(queries.rows, k), Indices(queries.rows * k)};
  index.search(queries, {k + skip_own}, context, [&](std::size_t query, std::span<Neighbor> found) {
    std::vector<std::pair<double, Index>> ranked;
    ranked.reserve(k + 1);
    for (const auto [squared, location] : found) {
      const std::size_t copies = std::min<std::size_t>(index.counts()[location], k + 1);
      for (Index row : IndexSpan(members).subspan(starts[location], copies)) {
        if (!skip_own || row != query) ranked.emplace_back(squared, row);
      }
    }
    std::sort(ranked.begin(), ranked.end());
    for (std::size_t rank = 0; rank < k; ++rank) {
      nearest.distances[query][rank] = std::sqrt(ranked[rank].first);
      nearest.rows[query * k + rank] = ranked[rank].second;
    }
  });
  return nearest;
}

}  // namespace

NearestRows nearest_rows(RowsView rows, RowsView queries, std::size_t k, Context& context) {
  return find_rows(rows, queries, k, false, context);
}

NearestRows nearest_other_rows(RowsView rows, std::size_t k, Context& context) {
  return find_rows(rows, rows, k, true, context);
}

NeighborDistance neighbor_distance(std::span<Neighbor> found, const Indices& counts, std::size_t k,
                                   std::size_t skipped) {
  std::sort(found.begin(), found.end(), [](const Neighbor& a, const Neighbor& b) {
    return a.squared_distance < b.squared_distance;
  });
  double kth = 0, total = 0;
  std::size_t taken = 0;
  for (const auto [squared, location] : found) {
    const std::size_t dropped = std::min<std::size_t>(skipped, counts[location]);
    const std::size_t copies = std::min(counts[location] - dropped, k - taken);
    skipped -= dropped;
    if (copies == 0) continue;
    kth = std::sqrt(squared);
    total += kth * copies;
    taken += copies;
  }
  return {kth, taken == 0 ? 0 : total / taken};
}

}  // namespace outskirts::neighbors
