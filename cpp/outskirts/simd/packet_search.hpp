// Nearest-neighbour filtering with one query per lane. For kernels.cpp only.
//
// Nearby queries walk the tree together. Each lane keeps its k smallest distances sorted by
// branch-free minima and maxima; which rows they belong to is settled only at the end. Where
// boxes prune nothing, the walk is tiled brute force.
#pragma once

#include "outskirts/simd/column_sort.hpp"
#include "outskirts/simd/kernels.hpp"
#include "outskirts/simd/vectors.hpp"

namespace outskirts::simd {
namespace {

// If kSparse, it passes over the columns that can add nothing to a distance.
template <class Real, bool kByDot, bool kSparse>
class Packet {
  using Vector = VectorOf<Real>;
  static constexpr std::size_t kLanes = kLanesOf<Real>;
  static constexpr std::size_t kHalves = 2;
  static constexpr std::size_t kTileRows = kVectorBytes == 64 ? 8 : 4;
  static constexpr std::size_t kWordColumns = 64;
  static constexpr bool kInStrips = sizeof(Real) == sizeof(float);
  static constexpr Real kFar = static_cast<Real>(kInfinity);

  struct Lanes {
    Vector half[kHalves];
  };
  struct Pending {
    Lanes distances;
    std::uint32_t node;
  };

 public:
  static constexpr std::size_t kQueries = kHalves * kLanes;

  Packet(const PacketSearch<Real>& search, std::size_t first) : search_(search), first_(first) {
    coordinates_ = static_cast<Lanes*>(search.scratch);
    doubled_ = coordinates_ + search.columns;
    smallest_ = doubled_ + search.columns;
    lows_ = reinterpret_cast<Real*>(smallest_ + search.k);
    highs_ = lows_ + search.columns;
    used_ = reinterpret_cast<std::uint64_t*>(highs_ + search.columns);
    pending_ = reinterpret_cast<Pending*>(smallest_ + search.k + search.columns);
    recorded_ = reinterpret_cast<Vector*>(pending_ + 3 * search.depth / 2 + 4);
    records_ = reinterpret_cast<KeptRow*>(recorded_ + kPacketRecords);
    load_queries();
    if constexpr (kSparse) find_ranges();
  }

  bool run() {
    std::size_t waiting = 0;
    pending_[waiting++] = {};
    while (waiting > 0) {
      const Pending& next = pending_[--waiting];
      const unsigned within_reach = at_most(next.distances, reach_);
      if (within_reach == 0) continue;
      const std::uint32_t node = next.node;
      if (within_reach >> kLanes == 0) {
        waiting = visit<0, 1>(node, waiting);
      } else if (within_reach % (1u << kLanes) == 0) {
        waiting = visit<1, 1>(node, waiting);
      } else {
        waiting = visit<0, 2>(node, waiting);
      }
      if (is_too_coarse_) return false;
    }
    hand_over();
    return true;
  }

 private:
  // For kCount halves of the queries, from kFirst. Returns how many nodes are then waiting.
  template <std::size_t kFirst, std::size_t kCount>
  OUTSKIRTS_INLINE std::size_t visit(std::uint32_t node, std::size_t waiting) {
    const std::uint32_t children = search_.nodes[node].children;
    if (children == 0) {
      scan_leaf<kFirst, kCount>(node);
      return waiting;
    }
    // Two levels at a time, since most boxes in between are within reach anyway.
    Pending below[2][2];
    Lanes nearest[2];
    OUTSKIRTS_UNROLL
    for (std::uint32_t side = 0; side < 2; ++side) {
      const std::uint32_t next = search_.nodes[children + side].children,
                          first = next == 0 ? children + side : next;
      below[side][0] = {box_distances<kFirst, kCount>(first), first};
      below[side][1] = {next == 0 ? nowhere() : box_distances<kFirst, kCount>(next + 1), next + 1};
      OUTSKIRTS_UNROLL
      for (std::size_t h = 0; h < kHalves; ++h) {
        nearest[side].half[h] =
            min(below[side][1].distances.half[h], below[side][0].distances.half[h]);
      }
    }
    const bool nearer_side = votes(nearest[1], nearest[0]) > votes(nearest[0], nearest[1]);
    OUTSKIRTS_UNROLL
    for (int turn = 0; turn < 2; ++turn) {
      const bool side = nearer_side == turn;
      const Lanes &left = below[side][0].distances, &right = below[side][1].distances;
      const bool nearer = votes(right, left) > votes(left, right);
      OUTSKIRTS_UNROLL
      for (int place = 0; place < 2; ++place) {
        const bool which = nearer == place;
        pending_[waiting] = below[side][which];
        waiting += at_most(below[side][which].distances, reach_) != 0;
      }
    }
    return waiting;
  }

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

  void find_ranges() {
    for (std::size_t column = 0; column < search_.columns; ++column) {
      const auto [first, second] = coordinates_[column].half;
      lows_[column] = lowest_lane(min(first, second));
      highs_[column] = -lowest_lane(-max(first, second));
      if (column % kWordColumns == 0) used_[column / kWordColumns] = 0;
      used_[column / kWordColumns] |= std::uint64_t{lows_[column] != 0 || highs_[column] != 0}
                                      << column % kWordColumns;
    }
  }

  // Calls `use(column)`: if kSparse, only for the bits of `needed(first column of a word)`.
  template <class Needed, class Use>
  OUTSKIRTS_INLINE void for_columns(Needed needed, Use use) const {
    const std::size_t columns = search_.columns;
    if constexpr (kSparse) {
      for (std::size_t first = 0; first < columns; first += kWordColumns) {
        for (std::uint64_t left = needed(first); left != 0; left &= left - 1)
          use(first + __builtin_ctzll(left));
      }
    } else {
      for (std::size_t column = 0; column < columns; ++column) use(column);
    }
  }

  static OUTSKIRTS_INLINE unsigned at_most(const Lanes& a, const Lanes& b) {
    return lanes_at_most(a.half[0], b.half[0]) | lanes_at_most(a.half[1], b.half[1]) << kLanes;
  }
  static OUTSKIRTS_INLINE int votes(const Lanes& a, const Lanes& b) {
    return __builtin_popcount(at_most(a, b));
  }

  // Within no reach, not even an infinite one.
  static OUTSKIRTS_INLINE Lanes nowhere() {
    return {splat(static_cast<Real>(__builtin_nan(""))),
            splat(static_cast<Real>(__builtin_nan("")))};
  }

  bool too_coarse() const {
    const Lanes least = {slack_.half[0] * Real{16}, slack_.half[1] * Real{16}};
    return search_.norm_slack > 0 && at_most(smallest_[search_.k - 1], least) != 0;
  }

  template <std::size_t kFirst, std::size_t kCount>
  OUTSKIRTS_INLINE Lanes box_distances(std::size_t node) const {
    const Real* low = search_.boxes + 2 * node * search_.columns;
    const Real* high = low + search_.columns;
    Lanes sums = nowhere();
    for (std::size_t h = kFirst; h < kFirst + kCount; ++h) sums.half[h] = Vector{};
    const auto sticking_out = [&](std::size_t first) OUTSKIRTS_INLINED {
      return columns_where<Real>(first, search_.columns, [&](std::size_t c) OUTSKIRTS_INLINED {
        return ~(lanes_at_most(load(low + c), load(lows_ + c)) &
                 lanes_at_most(load(highs_ + c), load(high + c)));
      });
    };
    for_columns(sticking_out, [&](std::size_t column) OUTSKIRTS_INLINED {
      OUTSKIRTS_UNROLL
      for (std::size_t h = kFirst; h < kFirst + kCount; ++h) {
        const Vector query = coordinates_[column].half[h];
        const Vector gap = query - min(max(query, splat(low[column])), splat(high[column]));
        sums.half[h] += gap * gap;
      }
    });
    return sums;
  }

  template <std::size_t kFirst, std::size_t kCount>
  OUTSKIRTS_INLINE void scan_leaf(std::uint32_t node) {
    const TreeNode leaf = search_.nodes[node];
    const std::size_t columns = search_.columns,
                      words = (columns + kWordColumns - 1) / kWordColumns;
    for (std::size_t row = leaf.begin; row < leaf.end; row += kTileRows) {
      const std::size_t strip =
          kInStrips ? search_.first_strips[node] + (row - leaf.begin) / kStripRows : 0;
      const Real* norms =
          search_.rows + strip * (columns + 1) * kStripRows + (row - leaf.begin) % kStripRows;
      const Real* cells = kInStrips ? norms + kStripRows : search_.rows + row * columns;
      const std::size_t row_step = kInStrips ? 1 : columns,
                        column_step = kInStrips ? kStripRows : 1;
      Vector sums[kTileRows * kCount];
      OUTSKIRTS_UNROLL
      for (std::size_t i = 0; i < kTileRows * kCount; ++i) {
        sums[i] = kByDot ? splat(norms[i / kCount]) : Vector{};
      }
      const auto used_by_both = [&](std::size_t first) OUTSKIRTS_INLINED {
        return search_.used_columns[strip * words + first / kWordColumns] &
               used_[first / kWordColumns];
      };
      for_columns(used_by_both, [&](std::size_t column) OUTSKIRTS_INLINED {
        // The processor cannot foresee such jumps, and the next strip's are much the same.
        if constexpr (kSparse) __builtin_prefetch(cells + (columns + 1 + column) * kStripRows);
        const Lanes& queries = (kByDot ? doubled_ : coordinates_)[column];
        OUTSKIRTS_UNROLL
        for (std::size_t i = 0; i < kTileRows * kCount; ++i) {
          const Vector cell = splat(cells[i / kCount * row_step + column * column_step]),
                       query = queries.half[kFirst + i % kCount];
          sums[i] += kByDot ? query * cell : (query - cell) * (query - cell);
        }
      });
      // Most tiles hold no near row, which their least sums show.
      const auto distances_of = [&](Vector sum, std::size_t h) OUTSKIRTS_INLINED {
        return kByDot ? sum + norms_.half[h] : sum;
      };
      bool hit[kCount];
      OUTSKIRTS_UNROLL
      for (std::size_t h = 0; h < kCount; ++h) {
        Vector least = sums[h];
        OUTSKIRTS_UNROLL
        for (std::size_t r = 1; r < kTileRows; ++r) least = min(least, sums[r * kCount + h]);
        hit[h] = lanes_at_most(distances_of(least, kFirst + h), reach_.half[kFirst + h]) != 0;
      }
      if (!hit[0] && !hit[kCount - 1]) continue;
      const std::size_t count = leaf.end - row < kTileRows ? leaf.end - row : kTileRows;
      OUTSKIRTS_UNROLL
      for (std::size_t h = 0; h < kCount; ++h) {
        Vector distances[kTileRows];
        OUTSKIRTS_UNROLL
        for (std::size_t r = 0; r < kTileRows; ++r)
          distances[r] = distances_of(sums[r * kCount + h], kFirst + h);
        if (hit[h]) admit(row, count, kFirst + h, distances);
      }
      is_too_coarse_ = too_coarse();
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

  // Of a tile's rows, the first `count` are real.
  OUTSKIRTS_INLINE void admit(std::uint32_t first_row, std::uint32_t count, std::uint32_t h,
                              Vector (&distances)[kTileRows]) {
    const Vector reach = reach_.half[h];
    std::size_t recorded = record_count_;
    OUTSKIRTS_UNROLL
    for (std::uint32_t r = 0; r < kTileRows; ++r) {
      recorded_[recorded] = distances[r];
      records_[recorded] = {first_row + r, h};
      recorded += (lanes_at_most(distances[r], reach) != 0) & (r < count);
    }
    const std::size_t hits = recorded - record_count_;
    if (search_.squared_radii) {
      // The reach is fixed.
    } else if (hits <= 2) {
      for (std::size_t i = record_count_; i < recorded; ++i) tighten(h, recorded_[i]);
    } else {
      // Rows are mostly near different queries, so few of each lane's nearest are left to insert.
      OUTSKIRTS_UNROLL
      for (std::uint32_t r = 0; r < kTileRows; ++r)
        distances[r] = r < count ? distances[r] : splat(kFar);
      sort_lanes(distances);
      for (std::size_t r = 0; r < hits && lanes_at_most(distances[r], reach_.half[h]) != 0; ++r)
        tighten(h, distances[r]);
    }
    record_count_ = recorded;
    if (record_count_ + kTileRows > kPacketRecords) make_room();
  }

  // Drops the records that have fallen out of reach.
  void make_room() {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < record_count_; ++i) {
      const Vector distances = recorded_[kept] = recorded_[i];
      const std::uint32_t h = (records_[kept] = records_[i]).queries;
      kept += lanes_at_most(distances, reach_.half[h]) != 0;
    }
    record_count_ = kept;
    if (4 * kept > 3 * kPacketRecords) hand_over();
  }

  void hand_over() {
    const std::uint32_t real_queries = (std::uint64_t{1} << search_.query_count) - 1;
    std::size_t kept = 0;
    for (std::size_t i = 0; i < record_count_; ++i) {
      const auto [row, h] = records_[i];
      const unsigned lanes = lanes_at_most(recorded_[i], reach_.half[h]);
      const std::uint32_t queries = (lanes << (first_ + h * kLanes)) & real_queries;
      records_[kept] = {row, queries};
      kept += queries != 0;
    }
    search_.keep(search_.collector, records_, kept);
    record_count_ = 0;
  }

  const PacketSearch<Real> search_;
  const std::size_t first_;
  Lanes norms_, slack_, reach_;
  Lanes *coordinates_, *doubled_, *smallest_;
  Real *lows_, *highs_;  // of the queries, in each column
  std::uint64_t* used_;
  Pending* pending_;
  Vector* recorded_;
  KeptRow* records_;  // until they are handed over, `queries` only says which half
  std::size_t record_count_ = 0;
  bool is_too_coarse_ = false;
};

template <class Real, bool kByDot, bool kSparse = false>
bool search_packet(const PacketSearch<Real>& search) {
  if constexpr (kByDot && !kSparse) {
    if (search.used_columns) return search_packet<Real, true, true>(search);
  }
  using Walk = Packet<Real, kByDot, kSparse>;
  for (std::size_t first = 0; first < search.query_count; first += Walk::kQueries) {
    if (!Walk(search, first).run()) return false;
  }
  return true;
}

}  // namespace
}  // namespace outskirts::simd
