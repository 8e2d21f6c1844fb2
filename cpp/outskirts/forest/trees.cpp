#include "outskirts/forest/trees.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::forest {
namespace {

constexpr float kLeafThreshold = std::numeric_limits<float>::infinity();
constexpr double kNarrowLimit = 1e30;
// Leaf values are multiples of this, so their sums are exact in any order.
constexpr double kValueStep = 0x1p-16;
constexpr std::size_t kTreesAtOnce = 11;

float narrowed(double cell, double origin, double factor) {
  return static_cast<float>(
      std::max(-kNarrowLimit, std::min((cell - origin) * factor, kNarrowLimit)));
}

// Walks several trees in step and without branches, so that their memory reads overlap.
double sum_leaves(const Nodes& nodes, IndexSpan roots, const float* row) {
  const float* thresholds = nodes.thresholds.data();
  const Index *columns = nodes.columns.data(), *children = nodes.children.data();
  Index at[kTreesAtOnce];
  for (std::size_t t = 0; t < kTreesAtOnce; ++t) at[t] = roots[std::min(t, roots.size() - 1)];
  // Children come after their parents, so the positions' sum stops rising at the leaves.
  for (std::size_t before = 1, after = 0; before != after;) {
    before = std::exchange(after, 0);
#pragma GCC unroll 16
    for (std::size_t t = 0; t < kTreesAtOnce; ++t) {
      at[t] = children[at[t]] + (row[columns[at[t]]] > thresholds[at[t]]);
      after += at[t];
    }
  }
  double total = 0;
  for (std::size_t t = 0; t < roots.size(); ++t) total += nodes.values[at[t]];
  return total;
}

}  // namespace

std::size_t NarrowRows::partition(std::span<Index> picks, Index column, float threshold) const {
  std::size_t left = 0;
  for (Index& place : picks) {
    const Index pick = place;
    place = picks[left];
    picks[left] = pick;
    left += (*this)[pick][column] <= threshold;
  }
  return left;
}

Narrowing::Narrowing(RowsView rows) : origin_(rough_medians(rows)), factors_(rows.columns, 1.0) {
  const Indices sample = spread_indices(rows.rows, 101);
  for (std::size_t c = 0; c < columns(); ++c) {
    const Values gaps = gaps_from(origin_[c], column_values(rows, c, sample));
    if (const double spread = quantile(gaps, 0.5); spread > 1e-300) factors_[c] = 1 / spread;
  }
}

void Narrowing::restore() const {
  require(factors_.size() == columns() && columns() > 0, "The forest's sizes disagree.");
}

NarrowRows Narrowing::apply(RowsView rows) const {
  NarrowRows narrow{round_up(columns(), simd::kNodeColumnStep), {}};
  narrow.cells.resize(rows.rows * narrow.stride);
  std::fill(narrow.cells.begin(), narrow.cells.end(), 0.0f);
  for (std::size_t row = 0; row < rows.rows; ++row) {
    const double* cells = rows[row];
    float* out = narrow.cells.data() + row * narrow.stride;
    for (std::size_t c = 0; c < columns(); ++c)
      out[c] = narrowed(cells[c], origin_[c], factors_[c]);
  }
  return narrow;
}

void Narrowing::apply_by_column(RowsView rows, IndexSpan chosen, float* out,
                                std::size_t stride) const {
  for (Index c : chosen) {
    for (std::size_t row = 0; row < rows.rows; ++row) {
      out[row] = narrowed(rows[row][c], origin_[c], factors_[c]);
    }
    out += stride;
  }
}

Index Nodes::add_leaf(double value) {
  thresholds.push_back(kLeafThreshold);
  values.push_back(static_cast<float>(static_cast<std::int64_t>(value / kValueStep) * kValueStep));
  columns.push_back(0);
  children.push_back(static_cast<Index>(size()));
  return children.back();
}

void Nodes::split(Index parent, Index column, float threshold) {
  thresholds[parent] = threshold;
  columns[parent] = column;
  children[parent] = static_cast<Index>(size());
}

float threshold_between(float low, float high, double draw) {
  const auto threshold = static_cast<float>(low + draw * (static_cast<double>(high) - low));
  return threshold < high ? threshold : low;
}

Trees::Trees(Narrowing narrowing, std::span<const GrownTree> grown)
    : narrowing_(std::move(narrowing)) {
  const auto append = [](auto& all, const auto& part) {
    all.insert(all.end(), part.begin(), part.end());
  };
  for (const GrownTree& tree : grown) {
    require(nodes_.size() + tree.nodes.size() <= kMaxRows, "The forest is too large. Grow fewer.");
    roots_.push_back(static_cast<Index>(nodes_.size()));
    append(nodes_.thresholds, tree.nodes.thresholds);
    append(nodes_.values, tree.nodes.values);
    append(nodes_.columns, tree.nodes.columns);
    for (Index child : tree.nodes.children) nodes_.children.push_back(roots_.back() + child);
  }
  restore();
}

void Trees::restore() {
  const std::size_t count = nodes_.size();
  require(!roots_.empty() && nodes_.thresholds.size() == count && nodes_.values.size() == count &&
              nodes_.columns.size() == count,
          "The forest's sizes disagree.");
  require_rows_exist(roots_, count);
  for (std::size_t node = 0; node < count; ++node) {
    const std::size_t child = nodes_.children[node];
    const bool is_leaf = child == node && nodes_.thresholds[node] == kLeafThreshold;
    require((is_leaf || (child > node && child + 1 < count)) && nodes_.columns[node] < columns() &&
                std::isfinite(nodes_.values[node]),
            "A tree is malformed.");
    if (!is_leaf) splits_.push_back(node);
  }
  require(std::ranges::is_sorted(roots_), "The trees are out of order.");
  for (Index root : roots_) {
    first_splits_.push_back(std::ranges::lower_bound(splits_, root) - splits_.begin());
  }
  first_splits_.push_back(splits_.size());

  Indices places(columns());
  for (Index node : splits_) places[nodes_.columns[node]] = 1;
  split_columns_ = indices_where(columns(), [&](Index column) { return places[column] != 0; });
  for (Index place = 0; place < split_columns_.size(); ++place)
    places[split_columns_[place]] = place;
  split_places_ = gather(places, gather(nodes_.columns, splits_));
}

// A few trees stay in the cache while all the rows pass through them.
void Trees::add_by_walking(RowsView rows, double* totals) const {
  const NarrowRows narrow = narrowing_.apply(rows);
  for (IndexSpan rest = roots_; !rest.empty();) {
    const IndexSpan some = rest.first(std::min(rest.size(), kTreesAtOnce));
    for (std::size_t row = 0; row < rows.rows; ++row)
      totals[row] += sum_leaves(nodes_, some, narrow[row]);
    rest = rest.subspan(some.size());
  }
}

void Trees::add_by_routing(RowsView rows, double* totals) const {
  using simd::kRoutedRows;
  AlignedVector<float> cells(split_columns_.size() * kRoutedRows, 0.0f);
  Index leaves[kRoutedRows];
  for (std::size_t first = 0; first < rows.rows; first += kRoutedRows) {
    const RowsView part = rows.slice(first, std::min(first + kRoutedRows, rows.rows));
    narrowing_.apply_by_column(part, split_columns_, cells.data(), kRoutedRows);
    for (std::size_t tree = 0; tree < roots_.size(); ++tree) {
      simd::kernels().route({cells.data(), splits_.data() + first_splits_[tree],
                             split_places_.data() + first_splits_[tree],
                             first_splits_[tree + 1] - first_splits_[tree], roots_[tree],
                             nodes_.children.data(), nodes_.thresholds.data()},
                            leaves);
      for (std::size_t i = 0; i < part.rows; ++i) totals[first + i] += nodes_.values[leaves[i]];
    }
  }
}

Values Trees::sums(RowsView rows, Context& context) const {
  require_columns(rows, columns());
  Values totals(rows.rows);
  Progress progress(context, "scoring", rows.rows);
  const bool trees_are_small =
      splits_.size() <= roots_.size() * square(simd::kernels().float_lanes);
  parallel_for(rows.rows, roots_.size() > 1000 ? 128 : 512, context,
               [&](std::size_t begin, std::size_t end) {
                 if (trees_are_small && end - begin >= 32) {
                   add_by_routing(rows.slice(begin, end), &totals[begin]);
                 } else {
                   add_by_walking(rows.slice(begin, end), &totals[begin]);
                 }
                 progress.advance(end - begin);
               });
  return totals;
}

Values Trees::means(RowsView rows, Context& context) const {
  Values totals = sums(rows, context);
  for (double& total : totals) total /= roots_.size();
  return totals;
}

Values Trees::out_of_bag_means(RowsView rows, std::span<const GrownTree> grown,
                               Context& context) const {
  Values totals = sums(rows, context), seen_totals(rows.rows);
  Indices seen(rows.rows);
  for (const GrownTree& tree : grown) {
    for (std::size_t i = 0; i < tree.bag.size(); ++i) {
      seen_totals[tree.bag[i]] += tree.bag_values[i];
      ++seen[tree.bag[i]];
    }
  }
  for (std::size_t row = 0; row < rows.rows; ++row) {
    const std::size_t unseen = roots_.size() - seen[row];
    totals[row] =
        unseen > 0 ? (totals[row] - seen_totals[row]) / unseen : totals[row] / roots_.size();
  }
  return totals;
}

}  // namespace outskirts::forest
