// The k nearest rows, copies counted, as fixed-width sorted lists.
#pragma once

#include "outskirts/neighbors/neighbor_index.hpp"

namespace outskirts::neighbors {

struct NearestRows {
  Matrix distances;  // queries by k, ascending
  Indices rows;      // the same shape; among equally distant rows, the lowest first
};

NearestRows nearest_rows(RowsView rows, RowsView queries, std::size_t k, Context& context);
// Each row's neighbours among the others.
NearestRows nearest_other_rows(RowsView rows, std::size_t k, Context& context);

struct NeighborDistance {
  double kth;
  double mean;
};

// Summarises a query's k nearest rows, or all of them if there are fewer. `found` comes from a
// search for k + `skipped` locations; the `skipped` nearest rows (the query itself) are left out.
NeighborDistance neighbor_distance(std::span<Neighbor> found, const Indices& counts, std::size_t k,
                                   std::size_t skipped);

}  // namespace outskirts::neighbors
