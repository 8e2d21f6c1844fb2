#include "outskirts/forest/sieve.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "outskirts/base/statistics.hpp"
#include "outskirts/forest/trees.hpp"

namespace outskirts::forest {

using simd::kLadderStep;

Sieve::Sieve(const Nodes& nodes, IndexSpan roots, std::size_t end, IndexSpan column_places) {
  const Index begin = roots[0];
  std::vector<Indices> splits(column_places.size());
  for (Index node = begin; node < end; ++node) {
    if (nodes.children[node] != node) splits[nodes.columns[node]].push_back(node);
  }
  Indices cut_of(end - begin);
  for (Index c = 0; c < splits.size(); ++c) {
    if (splits[c].empty()) continue;
    const std::vector<float> thresholds = gather(nodes.thresholds, splits[c]);
    const Indices order = ascending_order(Values(thresholds.begin(), thresholds.end()));
    for (Index rank = 0; rank < order.size(); ++rank)
      cut_of[splits[c][order[rank]] - begin] = cuts_ + rank;
    add_column(column_places[c], gather(thresholds, order));
  }

  for (std::size_t t = 0; t < roots.size(); ++t) {
    const Index root = roots[t], size = (t + 1 < roots.size() ? roots[t + 1] : end) - root;
    Tree& tree = trees_.emplace_back();
    for (Index node = 0; node < size; ++node) {
      if (const Index child = nodes.children[root + node] - root; child != node) {
        tree.forks.push_back({node, child, cut_of[root + node - begin]});
      } else if (nodes.values[root + node] != 0) {
        tree.leaves[nodes.values[root + node]].push_back(node);
      }
    }
    largest_tree_ = std::max<std::size_t>(largest_tree_, size);
  }
}

void Sieve::add_column(Index place, std::vector<float> thresholds) {
  Column& column = columns_.emplace_back(
      Column{place, static_cast<Index>(cuts_), static_cast<Index>(thresholds.size()), {}});
  cuts_ += thresholds.size() + 1;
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

void Sieve::add(const float* block, std::size_t rows, AlignedVector<simd::RowSet>& scratch,
                double* totals) const {
  const simd::Kernels& kernels = simd::kernels();
  if (scratch.size() < cuts_ + largest_tree_)
    scratch = AlignedVector<simd::RowSet>(cuts_ + largest_tree_);
  simd::RowSet *const cuts = scratch.data(), *const sets = cuts + cuts_;
  for (const Column& column : columns_) {
    kernels.rows_at_most(
        {keys_.data(), column.level_starts.data(), column.level_starts.size(), column.thresholds},
        block + column.place * simd::kSievedRows, rows, cuts + column.first_cut);
  }
  simd::RowSet all{};
  for (std::size_t row = 0; row < rows; ++row) all.words[row / 64] |= std::uint64_t{1} << row % 64;
  for (const Tree& tree : trees_) {
    sets[0] = all;
    kernels.fork_sets(tree.forks.data(), tree.forks.size(), cuts, sets);
    for (const auto& [value, leaves] : tree.leaves) {
      simd::RowSet reached;
      kernels.unite_sets(sets, leaves.data(), leaves.size(), &reached);
      for (std::size_t w = 0; w < std::size(reached.words); ++w) {
        for (std::uint64_t bits = reached.words[w]; bits != 0; bits &= bits - 1)
          totals[64 * w + std::countr_zero(bits)] += value;
      }
    }
  }
}

}  // namespace outskirts::forest
