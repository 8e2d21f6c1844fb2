// Exact nearest-neighbour search over the distinct locations of a set of rows.
//
// Single precision filters the candidates, with slack that covers its rounding, and double
// precision confirms them. Memory is linear in the rows; time runs from O(log rows) per query
// in few dimensions to O(rows) in many.
#pragma once

#include <functional>

#include "outskirts/base/context.hpp"
#include "outskirts/base/matrix.hpp"
#include "outskirts/neighbors/candidates.hpp"
#include "outskirts/neighbors/narrow_tree.hpp"

namespace outskirts::neighbors {

// Receives a query's k nearest locations and all that tie with the k-th, in no particular order;
// it may reorder them. It is called from several threads, once per query.
using NeighborVisitor = std::function<void(std::size_t query, std::span<Neighbor> found)>;

struct SearchOptions {
  std::size_t k = 1;  // all locations, if there are fewer
  // Squared distances this close, relatively, tie. Rescaled columns need some: rounding in the
  // scaling would otherwise decide which of several equally distant rows are neighbours.
  double tie_tolerance = 0;
};

class NeighborIndex {
 public:
  NeighborIndex() = default;
  // `location_of` receives each row's location.
  NeighborIndex(RowsView rows, Indices& location_of, Context& context);

  std::size_t size() const { return counts_.size(); }
  std::size_t columns() const { return locations_.columns; }
  RowsView locations() const { return RowsView(locations_).slice(0, size()); }
  // How many rows are at each location.
  const Indices& counts() const { return counts_; }

  void search(RowsView queries, SearchOptions options, Context& context,
              const NeighborVisitor& visit) const;
  // The queries are the locations; each finds itself too.
  void search_self(SearchOptions options, Context& context, const NeighborVisitor& visit) const;
  // Each query receives the locations at most its own radius away.
  void search_within(RowsView queries, ValueSpan radii, Context& context,
                     const NeighborVisitor& visit) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("locations", locations_)("counts", counts_)("left_sizes", left_sizes_);
  }
  void restore();

 private:
  class PacketSearcher;

  void search_packets(RowsView queries, const KdTree& packets, SearchOptions options,
                      ValueSpan radii, Context& context, const NeighborVisitor& visit) const;
  void derive(Context& context);

  Matrix locations_;  // in tree order, then kStripRows rows of zeros
  Indices counts_;
  Indices left_sizes_;

  KdTree tree_;
  std::size_t depth_ = 0;
  Matrix boxes_;
  NarrowTree narrow_;
};

}  // namespace outskirts::neighbors
