#include "outskirts/likelihood/cluster_shares.hpp"

namespace outskirts::likelihood {

Values from_kernel_kmeans(RowsView rows, IndexSpan flagged,
                          const cluster::KernelKMeansOptions& options, Context& context) {
  require_rows_exist(flagged, rows.rows);
  const cluster::KernelKMeans model(rows, options, context);
  const Indices labels = model.assign(rows, context).labels;
  Values sizes(model.clusters()), flags(model.clusters());
  for (Index label : labels) ++sizes[label];
  for (Index row : flagged) ++flags[labels[row]];
  Values shares(model.clusters());
  for (std::size_t i = 0; i < shares.size(); ++i)
    shares[i] = sizes[i] > 1 ? 1 - flags[i] / sizes[i] : 0;
  return gather(shares, labels);
}

Values from_kernel_lof(RowsView rows, IndexSpan flagged, const neighbors::LofOptions& options,
                       Context& context) {
  require_rows_exist(flagged, rows.rows);
  require_rows(rows, 2);
  Indices location_of;
  const neighbors::NeighborIndex index(rows, location_of, context);
  Values radii = neighbors::reach_radii(index, options, context);
  // A mean of equal reaches may round to just below them.
  for (double& radius : radii) radius *= 1 + 1e-9;
  Values flags(index.size()), shares(index.size());
  for (Index row : flagged) ++flags[location_of[row]];
  index.search_within(index.locations(), radii, context, [&](std::size_t own, auto found) {
    double inside = 0, flagged_inside = 0;
    for (const neighbors::Neighbor& neighbor : found) {
      inside += index.counts()[neighbor.location];
      flagged_inside += flags[neighbor.location];
    }
    shares[own] = 1 - flagged_inside / inside;
  });
  return gather(shares, location_of);
}

}  // namespace outskirts::likelihood
