#include "outskirts/forest/sieve.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>

#include "outskirts/base/statistics.hpp"
#include "outskirts/forest/trees.hpp"

namespace outskirts::forest {

using simd::kLadderStep;
constexpr std::size_t kRun = simd::SetStarts::kThresholds;

Sieve::Sieve(const Nodes& nodes, IndexSpan roots, IndexSpan column_places) {
  std::vector<Indices> splits(column_places.size());
  for (Index node = roots[0]; node < nodes.size(); ++node) {
    if (nodes.children[node] != node) splits[nodes.columns[node]].push_back(node);
  }
  Indices cut_of(nodes.size());
  for (Index c = 0; c < splits.size(); ++c) {
    if (splits[c].empty()) continue;
    const std::vector<float> thresholds = gather(nodes.thresholds, splits[c]);
    const Indices order = ascending_order(Values(thresholds.begin(), thresholds.end()));
    for (Index rank = 0; rank < order.size(); ++rank) cut_of[splits[c][order[rank]]] = cuts_ + rank;
    add_column(column_places[c], gather(thresholds, order));
  }
  for (Index root : roots) add_tree(nodes, root, cut_of);
}

// Slots are used again as soon as they are free, so that they stay in the nearest cache.
void Sieve::add_tree(const Nodes& nodes, Index root, IndexSpan cut_of) {
  Tree& tree = trees_.emplace_back();
  Indices free;
  Index slots = 1;
  std::deque<std::pair<Index, Index>> open = {{root, 0}};
  while (!open.empty()) {
    const auto [node, slot] = open.front();
    open.pop_front();
    if (const Index child = nodes.children[node]; child != node) {
      if (free.empty()) free.push_back(slots++);
      tree.forks.push_back({free.back(), slot, cut_of[node]});
      open.insert(open.end(), {{child, free.back()}, {child + 1, slot}});
      free.pop_back();
    } else if (nodes.values[node] != 0) {
      tree.leaves[nodes.values[node]].push_back(slot);
    } else {
      free.push_back(slot);
    }
  }
  most_slots_ = std::max<std::size_t>(most_slots_, slots);
}

void Sieve::add_column(Index place, std::vector<float> thresholds) {
  Column& column = columns_.emplace_back(
      Column{place, static_cast<Index>(cuts_), static_cast<Index>(thresholds.size()), {}});
  cuts_ += round_up(thresholds.size() + 1, kRun);
  most_sets_ += std::min(thresholds.size() + 1, simd::kSievedRows) + 1;
  std::vector<float> level = std::move(thresholds);
  level.push_back(INFINITY);
  do {
    level.resize(round_up(level.size(), kLadderStep), INFINITY);
    column.level_starts.insert(column.level_starts.begin(), static_cast<Index>(keys_.size()));
    keys_.insert(keys_.end(), level.begin(), level.end());
    for (std::size_t step = 0; step < level.size() / kLadderStep; ++step)
      level[step] = level[(step + 1) * kLadderStep - 1];
    level.resize(level.size() / kLadderStep);
  } while (level.size() > 1);
}

void Sieve::add(const float* block, std::size_t rows, double* totals) const {
  const simd::Kernels& kernels = simd::kernels();
  AlignedVector<simd::SetStarts> starts(cuts_ / kRun);
  AlignedVector<simd::RowSet> sets(most_sets_), slots(most_slots_);
  simd::RowSet all{};
  for (std::size_t row = 0; row < rows; ++row) all.words[row / 64] |= std::uint64_t{1} << row % 64;
  std::uint32_t used = 0;
  for (const Column& column : columns_) {
    used = kernels.rows_at_most(
        {keys_.data(), column.level_starts.data(), column.level_starts.size(), column.thresholds},
        block + column.place * simd::kSievedRows, all, &starts[column.first_cut / kRun],
        sets.data(), used);
  }
  for (const Tree& tree : trees_) {
    slots[0] = all;
    kernels.fork_sets(tree.forks.data(), tree.forks.size(), starts.data(), sets.data(),
                      slots.data());
    for (const auto& [value, leaves] : tree.leaves) {
      simd::RowSet reached;
      kernels.unite_sets(slots.data(), leaves.data(), leaves.size(), &reached);
      for (std::size_t w = 0; w < std::size(reached.words); ++w) {
        for (std::uint64_t bits = reached.words[w]; bits != 0; bits &= bits - 1)
          totals[64 * w + std::countr_zero(bits)] += value;
      }
    }
  }
}

}  // namespace outskirts::forest
