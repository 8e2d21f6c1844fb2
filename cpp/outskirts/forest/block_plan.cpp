#include "outskirts/forest/block_plan.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "outskirts/forest/trees.hpp"

namespace outskirts::forest {
namespace {

constexpr std::size_t kFewestSieved = 64;

}  // namespace

struct BlockPlan::Forest {
  const Nodes& nodes;
  IndexSpan roots;

  std::size_t end_of(std::size_t tree) const {
    return tree + 1 < roots.size() ? roots[tree + 1] : nodes.size();
  }
  bool is_regular() const;
};

// Whether each node but a root has one parent in its own tree, and the values are whole steps.
// Files of format 1 have other values.
bool BlockPlan::Forest::is_regular() const {
  std::vector<std::uint8_t> is_child(nodes.size());
  for (std::size_t tree = 0; tree < roots.size(); ++tree) {
    if (roots[tree] == end_of(tree)) return false;
    for (Index node = roots[tree]; node < end_of(tree); ++node) {
      const Index child = nodes.children[node];
      const double steps = nodes.values[node] / kValueStep;
      if (!(std::abs(steps) < 0x1p36) || steps != static_cast<std::int64_t>(steps) ||
          is_child[node] != (node != roots[tree]))
        return false;
      if (child == node) continue;
      if (child + 1 >= end_of(tree) || is_child[child]++ || is_child[child + 1]++ ||
          std::isnan(nodes.thresholds[node]))
        return false;
    }
  }
  return true;
}

BlockPlan::BlockPlan(const Nodes& nodes, IndexSpan roots, std::size_t columns) {
  const Forest forest{nodes, roots};
  if (!forest.is_regular()) return;
  Indices places(columns);
  for (Index node = 0; node < nodes.size(); ++node)
    places[nodes.columns[node]] |= nodes.children[node] != node;
  split_columns_ = indices_where(columns, [&](Index c) { return places[c] != 0; });
  for (Index i = 0; i < split_columns_.size(); ++i) places[split_columns_[i]] = i;

  // Each way's measured time for one row, in about half cycles.
  const double count = nodes.size(), trees = roots.size(), lanes = simd::kernels().float_lanes;
  const double walking = 35 * trees * std::log2(1 + count / trees);
  const double routing = 150 * count / square(lanes);
  const double sieving =
      (20 + 160 / lanes) * split_columns_.size() + count / (4 * lanes) + 60 * trees;
  if (routing < std::min(walking, sieving)) {
    plan_routes(forest, places);
  } else if (sieving < walking) {
    sieve_.emplace(nodes, roots, places);
  }
}

// Plans none if the leaves do not fit into places.
void BlockPlan::plan_routes(const Forest& forest, IndexSpan column_places) {
  const Nodes& nodes = forest.nodes;
  const IndexSpan roots = forest.roots;
  const auto is_leaf = [&](Index node) { return nodes.children[node] == node; };
  std::size_t largest = 1;
  for (std::size_t tree = 0; tree < roots.size(); ++tree) {
    largest = std::max(largest, forest.end_of(tree) - roots[tree]);
  }
  leaf_bits_ = std::bit_width(largest / 2);
  const double most_steps = std::ldexp(1.0, 31 - leaf_bits_);

  std::vector<std::int32_t> places(nodes.size());
  for (std::size_t tree = 0; tree < roots.size(); ++tree) {
    const std::size_t first_turn = turns_.size();
    std::int32_t leaves = 0;
    for (std::size_t node = forest.end_of(tree); node-- > roots[tree];) {
      const Index left = nodes.children[node];
      if (is_leaf(node)) {
        const double steps = nodes.values[node] / kValueStep;
        if (!(std::abs(steps) < most_steps)) return routes_.clear();
        places[node] = static_cast<std::int32_t>(steps) << leaf_bits_ | leaves++;
      } else {
        places[node] = places[left];
        turns_.push_back({column_places[nodes.columns[node]], nodes.thresholds[node], places[left],
                          places[left + 1]});
      }
    }
    std::reverse(turns_.begin() + first_turn, turns_.end());
    routes_.push_back({places[roots[tree]], static_cast<Index>(turns_.size() - first_turn)});
  }
}

bool BlockPlan::add(const Narrowing& narrowing, GridView rows, double* totals) const {
  if (routes_.empty() && (!sieve_ || rows.rows < kFewestSieved)) return false;
  const std::size_t step = routes_.empty() ? simd::kSievedRows : simd::kRoutedRows;
  AlignedVector<float> cells(split_columns_.size() * step);
  if (rows.rows < step) std::ranges::fill(cells, 0.0f);
  for (std::size_t first = 0; first < rows.rows; first += step) {
    const GridView part = rows.slice(first, std::min(first + step, rows.rows));
    for (std::size_t i = 0; i < split_columns_.size(); ++i)
      narrowing.apply_to_column(part, split_columns_[i], &cells[i * step]);
    if (sieve_) {
      sieve_->add(cells.data(), part.rows, totals + first);
      continue;
    }
    double steps[simd::kRoutedRows] = {};
    simd::kernels().route({cells.data(), routes_.data(), routes_.size(), turns_.data(), leaf_bits_},
                          steps);
    for (std::size_t i = 0; i < part.rows; ++i) totals[first + i] += steps[i] * kValueStep;
  }
  return true;
}

}  // namespace outskirts::forest
