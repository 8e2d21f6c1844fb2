#include "outskirts/neighbors/neighbor_index.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "outskirts/base/aligned.hpp"
#include "outskirts/base/distinct_rows.hpp"
#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::neighbors {
namespace {

using simd::kPacketQueries;
using simd::kSearchPadding;

// Below this, the dot form saves too little to be worth its coarser rounding.
constexpr std::size_t kFewestColumnsForDot = 8;
constexpr double kNarrowRounding = 0x1p-24;
constexpr double kNarrowLimit = 1e15;

// Moves the k nearest, and those that tie with the k-th, to the front.
std::size_t keep_nearest(std::span<Neighbor> found, SearchOptions options) {
  if (found.size() <= options.k) return found.size();
  const auto kth = found.begin() + (options.k - 1);
  std::nth_element(found.begin(), kth, found.end(), [](const Neighbor& a, const Neighbor& b) {
    return a.squared_distance < b.squared_distance;
  });
  const double limit = kth->squared_distance * (1 + options.tie_tolerance);
  const auto ties = [&](const Neighbor& other) { return other.squared_distance <= limit; };
  return std::partition(kth + 1, found.end(), ties) - found.begin();
}

}  // namespace

// One thread's buffers, and the ladder of precisions that a packet climbs until one suffices.
class NeighborIndex::PacketSearcher {
 public:
  PacketSearcher(const NeighborIndex& index, SearchOptions options)
      : index_(index),
        options_(options),
        scratch_(128 *
                 (2 * index.columns() + options.k + 2 * index.depth_ + 4 + simd::kPacketRecords)),
        wide_(kPacketQueries, index.columns()),
        narrow_(kPacketQueries * index.columns()) {}

  void run(RowsView queries, IndexSpan picks, ValueSpan radii, const NeighborVisitor& visit) {
    count_ = picks.size();
    by_radius_ = !radii.empty();
    bool fits_narrow = index_.fits_narrow_;
    for (std::size_t i = 0; i < count_; ++i) {
      std::copy_n(queries[picks[i]], queries.columns, wide_[i]);
      fits_narrow &= index_.narrow(wide_[i], &narrow_[i * queries.columns]);
      if (by_radius_) squared_radii_[i] = square(radii[picks[i]]);
    }
    if (!fits_narrow || !filter_narrow()) filter_wide();
    for (std::size_t i = 0; i < count_; ++i) {
      if (by_radius_) {
        std::erase_if(found_[i], [&](const Neighbor& candidate) {
          return std::sqrt(candidate.squared_distance) > radii[picks[i]];
        });
      } else {
        found_[i].resize(keep_nearest(found_[i], options_));
      }
      visit(picks[i], found_[i]);
    }
  }

 private:
  // With u the rounding unit and |r| <= |q| + d, a computed d² is off by at most A |q|² + B d²:
  // A = 8 (columns + 6) u and B = A / 4 for the dot form; A = 4 u² / 1e-4 and
  // B = 1e-4 + (columns + 6) u for differences. The k-th distance and the candidate's can both
  // be off, so three times that is enough.
  bool filter_narrow() {
    const double rounding = (index_.columns() + 6) * kNarrowRounding;
    const auto attempt = [&](auto kernel, double per_norm, double per_distance) {
      return filter(kernel, index_.narrow_boxes_.data(), index_.narrow_locations_.data(),
                    index_.narrow_norms_.data(), narrow_.data(), 3 * per_norm, 3 * per_distance);
    };
    const simd::Kernels& kernels = simd::kernels();
    return (index_.columns() >= kFewestColumnsForDot &&
            attempt(kernels.search_by_dot, 8 * rounding, 2 * rounding)) ||
           attempt(kernels.search_narrow, 4e4 * square(kNarrowRounding), 1e-4 + rounding);
  }

  void filter_wide() {
    filter<double>(simd::kernels().search_wide, index_.boxes_[0], index_.locations_[0], nullptr,
                   wide_[0], 0, (index_.columns() + 6) * 0x1p-51);
  }

  template <class Real>
  bool filter(bool (*kernel)(const simd::PacketSearch<Real>&), const Real* boxes, const Real* rows,
              const Real* norms, const Real* queries, double norm_slack, double relative_slack) {
    for (auto& candidates : found_) candidates.clear();
    return kernel({index_.tree_.nodes.data(), boxes, rows, norms, queries,
                   by_radius_ ? squared_radii_.data() : nullptr, count_, index_.columns(),
                   options_.k, index_.depth_,
                   static_cast<Real>(1 + relative_slack + 2 * options_.tie_tolerance),
                   static_cast<Real>(norm_slack), scratch_.data(), confirm, this});
  }

  static void confirm(void* searcher, Index location, std::uint32_t queries) {
    auto& self = *static_cast<PacketSearcher*>(searcher);
    const double* row = self.index_.locations_[location];
    for (; queries != 0; queries &= queries - 1) {
      const int i = std::countr_zero(queries);
      Neighbor& candidate = self.found_[i].emplace_back();
      candidate.squared_distance = squared_distance(self.wide_[i], row, self.wide_.columns);
      candidate.location = location;
    }
  }

  const NeighborIndex& index_;
  const SearchOptions options_;
  AlignedVector<char> scratch_;
  Matrix wide_;
  std::vector<float> narrow_;
  std::array<double, kPacketQueries> squared_radii_{};
  std::array<std::vector<Neighbor>, kPacketQueries> found_;
  std::size_t count_ = 0;
  bool by_radius_ = false;
};

NeighborIndex::NeighborIndex(RowsView rows, Indices& location_of, Context& context) {
  require_rows(rows, 1);
  DistinctRows distinct = distinct_rows(rows, context);
  const std::size_t count = distinct.first_rows.size();
  const KdTree tree = count == rows.rows ? build_kd_tree(rows, kPacketQueries, context)
                                         : build_kd_tree(gather(rows, distinct.first_rows),
                                                         kPacketQueries, context);
  locations_ = Matrix(count + kSearchPadding, rows.columns);
  Indices place_in_tree(count);
  Pacer pacer;
  for (Index place = 0; place < count; ++place, pacer.passed(rows.columns)) {
    place_in_tree[tree.order[place]] = place;
    std::copy_n(rows[distinct.first_rows[tree.order[place]]], rows.columns, locations_[place]);
  }
  context.poll();
  location_of = gather(place_in_tree, distinct.location_of);
  counts_.resize(count);
  for (Index location : location_of) ++counts_[location];
  for (const simd::TreeNode& node : tree.nodes) {
    left_sizes_.push_back(node.children == 0 ? 0 : tree.nodes[node.children].end - node.begin);
  }
  restore();
}

void NeighborIndex::restore() {
  require(size() > 0 && columns() > 0 && locations_.rows == size() + kSearchPadding &&
              std::count(counts_.begin(), counts_.end(), 0u) == 0,
          "The neighbour index's sizes disagree.");
  require_finite(locations_);
  tree_ = {all_indices(size()), {{0, static_cast<Index>(size()), 0}}};
  for (std::size_t i = 0; i < tree_.nodes.size(); ++i) {
    require(i < left_sizes_.size() && left_sizes_[i] < tree_.nodes[i].end - tree_.nodes[i].begin,
            "The neighbour index's tree is malformed.");
    tree_.divide(i, left_sizes_[i]);
  }
  depth_ = tree_.depth();
  boxes_ = bounding_boxes(tree_, locations());
  origin_ = rough_medians(locations());

  narrow_locations_.resize(locations_.cells.size());
  narrow_norms_.resize(locations_.rows);
  Pacer pacer;
  for (std::size_t row = 0; row < size(); ++row, pacer.passed(columns())) {
    float* cells = &narrow_locations_[row * columns()];
    narrow(locations_[row], cells);
    for (std::size_t c = 0; c < columns(); ++c) narrow_norms_[row] += cells[c] * cells[c];
  }
  narrow_boxes_.resize(boxes_.cells.size());
  for (std::size_t row = 0; row < boxes_.rows; ++row) {
    narrow(boxes_[row], &narrow_boxes_[row * columns()]);
  }
  fits_narrow_ =
      narrow(boxes_[0], &narrow_boxes_[0]) && narrow(boxes_[1], &narrow_boxes_[columns()]);
}

bool NeighborIndex::narrow(const double* row, float* out) const {
  bool fits = true;
  for (std::size_t c = 0; c < columns(); ++c) {
    const double moved = row[c] - origin_[c];
    fits &= std::abs(moved) < kNarrowLimit;
    out[c] = static_cast<float>(std::clamp(moved, -kNarrowLimit, kNarrowLimit));
  }
  return fits;
}

void NeighborIndex::search(RowsView queries, SearchOptions options, Context& context,
                           const NeighborVisitor& visit) const {
  search_packets(queries, build_kd_tree(queries, kPacketQueries, context), options, {}, context,
                 visit);
}

void NeighborIndex::search_self(SearchOptions options, Context& context,
                                const NeighborVisitor& visit) const {
  search_packets(locations(), tree_, options, {}, context, visit);
}

void NeighborIndex::search_within(RowsView queries, ValueSpan radii, Context& context,
                                  const NeighborVisitor& visit) const {
  require(radii.size() == queries.rows, "Give one radius per query.");
  search_packets(queries, build_kd_tree(queries, kPacketQueries, context), {}, radii, context,
                 visit);
}

void NeighborIndex::search_packets(RowsView queries, const KdTree& packets, SearchOptions options,
                                   ValueSpan radii, Context& context,
                                   const NeighborVisitor& visit) const {
  require_columns(queries, columns());
  require(options.k > 0, "n_neighbors must be at least 1.");
  options.k = std::min(options.k, size());
  const auto leaves = packets.leaves();
  Progress progress(context, "finding neighbours", queries.rows);
  parallel_for(leaves.size(), 16, context, [&](std::size_t begin, std::size_t end) {
    PacketSearcher searcher(*this, options);
    for (const simd::TreeNode& leaf : std::span(leaves).subspan(begin, end - begin)) {
      for (std::size_t first = leaf.begin; first < leaf.end; first += kPacketQueries) {
        const std::size_t count = std::min(kPacketQueries, leaf.end - first);
        searcher.run(queries, IndexSpan(packets.order).subspan(first, count), radii, visit);
        progress.advance(count);
      }
    }
  });
}

}  // namespace outskirts::neighbors
