#include "outskirts/neighbors/neighbor_index.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "outskirts/base/aligned.hpp"
#include "outskirts/base/distinct_rows.hpp"
#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/selection.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::neighbors {
namespace {

using simd::kPacketQueries;
using simd::kStripRows;

// Below this, the dot form saves too little to be worth its coarser rounding.
constexpr std::size_t kFewestColumnsForDot = 8;
constexpr double kNarrowRounding = 0x1p-24;

// Moves the k nearest, and those that tie with the k-th, to the front.
std::size_t keep_nearest(std::span<Neighbor> found, SearchOptions options) {
  if (found.size() <= options.k) return found.size();
  const double limit =
      nth_lowest(found, options.k - 1, &Neighbor::squared_distance) * (1 + options.tie_tolerance);
  const auto ties = [&](const Neighbor& other) { return other.squared_distance <= limit; };
  return options.k + move_to_front(found.subspan(options.k), ties);
}

}  // namespace

// One thread's buffers, and the ladder of precisions that a packet climbs until one suffices.
class NeighborIndex::PacketSearcher {
 public:
  PacketSearcher(const NeighborIndex& index, SearchOptions options)
      : index_(index),
        options_(options),
        scratch_(128 *
                 (3 * index.columns() + options.k + 3 * index.depth_ + 8 + simd::kPacketRecords)),
        wide_(kPacketQueries, index.columns()),
        narrow_(kPacketQueries * index.columns()),
        candidates_(index.locations_, wide_) {}

  void run(RowsView queries, IndexSpan picks, ValueSpan radii, const NeighborVisitor& visit) {
    count_ = picks.size();
    by_radius_ = !radii.empty();
    bool fits_narrow = index_.narrow_.fits;
    for (std::size_t i = 0; i < count_; ++i) {
      std::copy_n(queries[picks[i]], queries.columns, wide_[i]);
      fits_narrow &= index_.narrow_.narrow(wide_[i], &narrow_[i * queries.columns]);
      if (by_radius_) squared_radii_[i] = square(radii[picks[i]]);
    }
    if (!fits_narrow || !filter_narrow()) filter_wide();
    candidates_.confirm();
    for (std::size_t i = 0; i < count_; ++i) {
      const std::span<Neighbor> found = candidates_.of(i);
      const auto is_within = [&](const Neighbor& other) {
        return std::sqrt(other.squared_distance) <= radii[picks[i]];
      };
      visit(picks[i], found.first(by_radius_ ? move_to_front(found, is_within)
                                             : keep_nearest(found, options_)));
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
      return filter(kernel, index_.narrow_.boxes.data(), index_.narrow_.strips.data(),
                    narrow_.data(), 3 * per_norm, 3 * per_distance);
    };
    const simd::Kernels& kernels = simd::kernels();
    return (index_.columns() >= kFewestColumnsForDot &&
            attempt(kernels.search_by_dot, 8 * rounding, 2 * rounding)) ||
           attempt(kernels.search_narrow, 4e4 * square(kNarrowRounding), 1e-4 + rounding);
  }

  void filter_wide() {
    filter<double>(simd::kernels().search_wide, index_.boxes_[0], index_.locations_[0], wide_[0], 0,
                   (index_.columns() + 6) * 0x1p-51);
  }

  template <class Real>
  bool filter(bool (*kernel)(const simd::PacketSearch<Real>&), const Real* boxes, const Real* rows,
              const Real* queries, double norm_slack, double relative_slack) {
    candidates_.clear();
    const auto keep = [](void* into, const simd::KeptRow* kept, std::size_t count) {
      static_cast<Candidates*>(into)->add({kept, count});
    };
    return kernel(
        {index_.tree_.nodes.data(), boxes, rows, index_.narrow_.first_strips.data(),
         index_.narrow_.used_columns.empty() ? nullptr : index_.narrow_.used_columns.data(),
         queries, by_radius_ ? squared_radii_.data() : nullptr, count_, index_.columns(),
         options_.k, index_.depth_,
         static_cast<Real>(1 + relative_slack + 2 * options_.tie_tolerance),
         static_cast<Real>(norm_slack), scratch_.data(), keep, &candidates_});
  }

  const NeighborIndex& index_;
  const SearchOptions options_;
  AlignedVector<char> scratch_;
  Matrix wide_;
  std::vector<float> narrow_;
  std::array<double, kPacketQueries> squared_radii_{};
  Candidates candidates_;
  std::size_t count_ = 0;
  bool by_radius_ = false;
};

NeighborIndex::NeighborIndex(RowsView rows, Indices& location_of, Context& context) {
  require_rows(rows, 1);
  DistinctRows distinct = distinct_rows(rows, context);
  const std::size_t count = distinct.first_rows.size();
  const Matrix copy = count == rows.rows ? Matrix() : gather(rows, distinct.first_rows);
  const RowsView unordered = count == rows.rows ? rows : copy;
  tree_ = build_kd_tree(unordered, kPacketQueries, context);
  locations_ = Matrix(count + kStripRows, rows.columns);
  Indices place_in_tree(count);
  parallel_for(count, block_for(10.0 + rows.columns), context,
               [&](std::size_t begin, std::size_t end) {
                 for (std::size_t place = begin; place < end; ++place) {
                   const Index row = std::exchange(tree_.order[place], static_cast<Index>(place));
                   place_in_tree[row] = static_cast<Index>(place);
                   std::copy_n(unordered[row], rows.columns, locations_[place]);
                 }
               });
  location_of = gather(place_in_tree, distinct.location_of);
  counts_.resize(count);
  for (Index location : location_of) ++counts_[location];
  for (const simd::TreeNode& node : tree_.nodes) {
    left_sizes_.push_back(node.children == 0 ? 0 : tree_.nodes[node.children].end - node.begin);
  }
  derive(context);
}

void NeighborIndex::restore() {
  require(size() > 0 && columns() > 0 && locations_.rows == size() + kStripRows &&
              std::count(counts_.begin(), counts_.end(), 0u) == 0,
          "The neighbour index's sizes disagree.");
  tree_ = {all_indices(size()), {{0, static_cast<Index>(size()), 0}}};
  for (std::size_t i = 0; i < tree_.nodes.size(); ++i) {
    require(i < left_sizes_.size() && left_sizes_[i] < tree_.nodes[i].end - tree_.nodes[i].begin,
            "The neighbour index's tree is malformed.");
    tree_.divide(i, left_sizes_[i]);
  }
  require_finite(locations_);
  Context one_thread(1);
  derive(one_thread);
}

void NeighborIndex::derive(Context& context) {
  depth_ = tree_.depth();
  boxes_ = bounding_boxes(tree_, locations());
  narrow_ = NarrowTree(tree_, locations(), boxes_, context);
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
    for (Index node : std::span(leaves).subspan(begin, end - begin)) {
      const simd::TreeNode& leaf = packets.nodes[node];
      for (std::size_t first = leaf.begin; first < leaf.end; first += kPacketQueries) {
        const std::size_t count = std::min(kPacketQueries, leaf.end - first);
        searcher.run(queries, IndexSpan(packets.order).subspan(first, count), radii, visit);
        progress.advance(count);
      }
    }
  });
}

}  // namespace outskirts::neighbors
