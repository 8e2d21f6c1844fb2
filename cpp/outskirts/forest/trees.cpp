#include "outskirts/forest/trees.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/rescaling.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::forest {
namespace {

constexpr float kLeafThreshold = std::numeric_limits<float>::infinity();
constexpr double kNarrowLimit = 1e30;
constexpr std::size_t kFewestInABlock = 16;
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
  constexpr std::size_t kAhead = 32;
  std::size_t left = 0;
  for (std::size_t i = 0; i < picks.size(); ++i) {
    __builtin_prefetch((*this)[picks[std::min(i + kAhead, picks.size() - 1)]] + column);
    const Index pick = std::exchange(picks[i], picks[left]);
    picks[left] = pick;
    left += (*this)[pick][column] <= threshold;
  }
  return left;
}

Narrowing::Narrowing(RowsView rows) : origin_(rough_medians(rows)), factors_(rows.columns, 1.0) {
  const Indices sample = spread_indices(rows.rows, kRoughMedianRows);
  for (std::size_t c = 0; c < columns(); ++c) {
    const Values gaps = gaps_from(origin_[c], column_values(rows, c, sample));
    if (const double spread = quantile(gaps, 0.5); spread > 1e-300) factors_[c] = 1 / spread;
  }
}

void Narrowing::restore() const {
  require(factors_.size() == columns() && columns() > 0, "The forest's sizes disagree.");
}

NarrowRows Narrowing::apply(GridView rows, IndexSpan picks) const {
  NarrowRows narrow{round_up(columns(), simd::kNodeColumnStep), {}};
  narrow.cells.resize(picks.size() * narrow.stride);
  Pacer pacer;
  for (std::size_t i = 0; i < picks.size(); ++i, pacer.passed(columns())) {
    float* out = narrow.cells.data() + i * narrow.stride;
    for (std::size_t c = 0; c < columns(); ++c)
      out[c] = narrowed(rows(picks[i], c), origin_[c], factors_[c]);
    std::fill(out + columns(), out + narrow.stride, 0.0f);
  }
  return narrow;
}

void Narrowing::apply_to_column(GridView rows, std::size_t column, float* out) const {
  rescale_column(rows, column, origin_[column], factors_[column], kNarrowLimit, out);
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
  }
  require(std::ranges::is_sorted(roots_), "The trees are out of order.");
  plan_ = {};
}

// A few trees stay in the cache while all the rows pass through them.
void Trees::add_by_walking(GridView rows, double* totals) const {
  const NarrowRows narrow = narrowing_.apply(rows);
  for (IndexSpan rest = roots_; !rest.empty();) {
    const IndexSpan some = rest.first(std::min(rest.size(), kTreesAtOnce));
    for (std::size_t row = 0; row < rows.rows; ++row)
      totals[row] += sum_leaves(nodes_, some, narrow[row]);
    rest = rest.subspan(some.size());
  }
}

Values Trees::sums(GridView rows, Context& context) const {
  require_columns(shape_of(rows), columns());
  Values totals(rows.rows);
  Progress progress(context, "scoring", rows.rows);
  const auto make_plan = [&] { return BlockPlan(nodes_, roots_, columns()); };
  const BlockPlan* plan = rows.rows < kFewestInABlock ? nullptr : &plan_.get(make_plan);
  parallel_for(rows.rows, roots_.size() > 1000 ? 128 : 512, context,
               [&](std::size_t begin, std::size_t end) {
                 const GridView part = rows.slice(begin, end);
                 if (part.rows < kFewestInABlock || !plan->add(narrowing_, part, &totals[begin]))
                   add_by_walking(part, &totals[begin]);
                 progress.advance(end - begin);
               });
  return totals;
}

Values Trees::means(GridView rows, Context& context) const {
  Values totals = sums(rows, context);
  for (double& total : totals) total /= roots_.size();
  return totals;
}

Values Trees::out_of_bag_means(Values totals, std::span<const GrownTree> grown) const {
  Values seen_totals(totals.size());
  Indices seen(totals.size());
  for (const GrownTree& tree : grown) {
    for (std::size_t i = 0; i < tree.bag.size(); ++i) {
      seen_totals[tree.bag[i]] += tree.bag_values[i];
      ++seen[tree.bag[i]];
    }
  }
  for (std::size_t row = 0; row < totals.size(); ++row) {
    const std::size_t unseen = roots_.size() - seen[row];
    totals[row] =
        unseen > 0 ? (totals[row] - seen_totals[row]) / unseen : totals[row] / roots_.size();
  }
  return totals;
}

}  // namespace outskirts::forest
