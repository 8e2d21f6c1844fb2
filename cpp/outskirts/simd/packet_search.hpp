// Nearest-neighbour filtering with one query per lane. For kernels.cpp only.
//
// Nearby queries walk the tree together. Each lane keeps its k smallest distances sorted by
// branch-free minima and maxima; which rows they belong to is settled only at the end. Where
// boxes prune nothing, the walk is tiled brute force.
#pragma once

#include "outskirts/simd/kernels.hpp"
#include "outskirts/simd/vectors.hpp"

namespace outskirts::simd {
namespace {

template <class Real, bool kByDot>
class Packet {
  using Vector = VectorOf<Real>;
  static constexpr std::size_t kLanes = kLanesOf<Real>;
  static constexpr std::size_t kHalves = 2;
  static constexpr std::size_t kTileRows = kVectorBytes == 64 ? 8 : 4;
  static constexpr Real kFar = static_cast<Real>(kInfinity);

  struct Lanes {
    Vector half[kHalves];
  };
  struct Pending {
    Lanes distances;
    std::uint32_t node;
  };
  struct Record {
    std::uint32_t row;
    std::uint32_t lanes;  // which half; once filtered, a bit for each query
  };

 public:
  static constexpr std::size_t kQueries = kHalves * kLanes;

  Packet(const PacketSearch<Real>& search, std::size_t first) : search_(search), first_(first) {
    coordinates_ = static_cast<Lanes*>(search.scratch);
    doubled_ = coordinates_ + search.columns;
    smallest_ = doubled_ + search.columns;
    pending_ = reinterpret_cast<Pending*>(smallest_ + search.k);
    recorded_ = reinterpret_cast<Vector*>(pending_ + search.depth + 2);
    records_ = reinterpret_cast<Record*>(recorded_ + kPacketRecords);
    load_queries();
  }

  bool run() {
    std::size_t waiting = 0;
    pending_[waiting++] = {};
    while (waiting > 0) {
      const Pending& next = pending_[--waiting];
      if (!within_reach(next.distances)) continue;
      const TreeNode node = search_.nodes[next.node];
      if (node.children == 0) {
        scan_leaf(node);
        if (too_coarse()) return false;
        continue;
      }
      const Lanes left = box_distances(node.children), right = box_distances(node.children + 1);
      const bool left_first = votes(left, right) >= votes(right, left);
      pending_[waiting + left_first] = {left, node.children};
      pending_[waiting + !left_first] = {right, node.children + 1};
      waiting += 2;
    }
    flush();
    return true;
  }

 private:
  void load_queries() {
    for (std::size_t lane = 0; lane < kQueries; ++lane) {
      // Spare lanes repeat the last query.
      const std::size_t last = search_.query_count - 1;
      const std::size_t query = first_ + lane < last ? first_ + lane : last;
      const Real* cells = search_.queries + query * search_.columns;
      for (std::size_t column = 0; column < search_.columns; ++column) {
        coordinates_[column].half[lane / kLanes][lane % kLanes] = cells[column];
      }
      smallest_[0].half[lane / kLanes][lane % kLanes] =
          search_.squared_radii ? static_cast<Real>(search_.squared_radii[query]) : kFar;
    }
    for (std::size_t h = 0; h < kHalves; ++h) {
      Vector norm{};
      for (std::size_t column = 0; column < search_.columns; ++column) {
        const Vector coordinate = coordinates_[column].half[h];
        norm += coordinate * coordinate;
        doubled_[column].half[h] = coordinate * Real{-2};
      }
      norms_.half[h] = norm;
      // The constant covers squares that underflow in single precision.
      slack_.half[h] = search_.norm_slack > 0 ? norm * search_.norm_slack + Real(1e-30) : Vector{};
      reach_.half[h] = smallest_[0].half[h] * search_.stretch + slack_.half[h];
      for (std::size_t rank = 1; rank < search_.k; ++rank) smallest_[rank].half[h] = splat(kFar);
    }
  }

  static OUTSKIRTS_INLINE unsigned at_most(const Lanes& a, const Lanes& b) {
    return lanes_at_most(a.half[0], b.half[0]) | lanes_at_most(a.half[1], b.half[1]) << kLanes;
  }
  static OUTSKIRTS_INLINE int votes(const Lanes& a, const Lanes& b) {
    return __builtin_popcount(at_most(a, b));
  }
  OUTSKIRTS_INLINE bool within_reach(const Lanes& distances) const {
    return at_most(distances, reach_) != 0;
  }

  bool too_coarse() const {
    const Lanes least = {slack_.half[0] * Real{16}, slack_.half[1] * Real{16}};
    return search_.norm_slack > 0 && at_most(smallest_[search_.k - 1], least) != 0;
  }

  OUTSKIRTS_INLINE Lanes box_distances(std::size_t node) const {
    const Real* low = search_.boxes + 2 * node * search_.columns;
    const Real* high = low + search_.columns;
    Lanes sums{};
    for (std::size_t column = 0; column < search_.columns; ++column) {
      OUTSKIRTS_UNROLL
      for (std::size_t h = 0; h < kHalves; ++h) {
        const Vector query = coordinates_[column].half[h];
        const Vector gap = query - min(max(query, splat(low[column])), splat(high[column]));
        sums.half[h] += gap * gap;
      }
    }
    return sums;
  }

  OUTSKIRTS_INLINE void scan_leaf(const TreeNode& leaf) {
    const std::size_t columns = search_.columns;
    for (std::size_t row = leaf.begin; row < leaf.end; row += kTileRows) {
      const Real* cells = search_.rows + row * columns;
      Vector sums[kTileRows][kHalves];
      OUTSKIRTS_UNROLL
      for (std::size_t i = 0; i < kTileRows * kHalves; ++i) {
        const std::size_t r = i / kHalves, h = i % kHalves;
        sums[r][h] = kByDot ? norms_.half[h] + search_.norms[row + r] : Vector{};
      }
      for (std::size_t column = 0; column < columns; ++column) {
        const Lanes& queries = (kByDot ? doubled_ : coordinates_)[column];
        OUTSKIRTS_UNROLL
        for (std::size_t i = 0; i < kTileRows * kHalves; ++i) {
          const std::size_t r = i / kHalves, h = i % kHalves;
          const Vector cell = splat(cells[r * columns + column]), query = queries.half[h];
          sums[r][h] += kByDot ? query * cell : (query - cell) * (query - cell);
        }
      }
      Vector distances[kTileRows * kHalves];
      unsigned hits = 0;
      OUTSKIRTS_UNROLL
      for (std::size_t i = 0; i < kTileRows * kHalves; ++i) {
        distances[i] = sums[i / kHalves][i % kHalves];
        hits |= unsigned{lanes_at_most(distances[i], reach_.half[i % kHalves]) != 0} << i;
      }
      if (leaf.end - row < kTileRows) hits &= (1u << (leaf.end - row) * kHalves) - 1;
      for (; hits != 0; hits &= hits - 1) {
        const unsigned i = __builtin_ctz(hits);
        admit(row + i / kHalves, i % kHalves, distances[i]);
      }
    }
  }

  OUTSKIRTS_INLINE void tighten(std::uint32_t h, Vector distances) {
    Vector previous = splat(-kFar), updated{};
    Lanes* const end = smallest_ + search_.k;
    for (Lanes* rank = smallest_; rank != end; ++rank) {
      const Vector current = rank->half[h];
      rank->half[h] = updated = min(current, max(previous, distances));
      previous = current;
    }
    reach_.half[h] = updated * search_.stretch + slack_.half[h];
  }

  OUTSKIRTS_INLINE void admit(std::uint32_t row, std::uint32_t h, Vector distances) {
    if (!search_.squared_radii) tighten(h, distances);
    recorded_[record_count_] = distances;
    records_[record_count_] = {row, h};
    if (++record_count_ == kPacketRecords) flush();
  }

  void flush() {
    const std::uint32_t real_queries = (std::uint64_t{1} << search_.query_count) - 1;
    std::size_t kept = 0;
    for (std::size_t i = 0; i < record_count_; ++i) {
      const auto [row, h] = records_[i];
      const unsigned lanes = lanes_at_most(recorded_[i], reach_.half[h]);
      const std::uint32_t queries = (lanes << (first_ + h * kLanes)) & real_queries;
      records_[kept] = {row, queries};
      kept += queries != 0;
    }
    for (std::size_t i = 0; i < kept; ++i) {
      search_.keep(search_.collector, records_[i].row, records_[i].lanes);
    }
    record_count_ = 0;
  }

  const PacketSearch<Real> search_;
  const std::size_t first_;
  Lanes norms_, slack_, reach_;
  Lanes *coordinates_, *doubled_, *smallest_;
  Pending* pending_;
  Vector* recorded_;
  Record* records_;
  std::size_t record_count_ = 0;
};

template <class Real, bool kByDot>
bool search_packet(const PacketSearch<Real>& search) {
  using Walk = Packet<Real, kByDot>;
  for (std::size_t first = 0; first < search.query_count; first += Walk::kQueries) {
    if (!Walk(search, first).run()) return false;
  }
  return true;
}

}  // namespace
}  // namespace outskirts::simd
