#include "outskirts/forest/isolation_forest.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"

namespace outskirts::forest {
namespace {

// The mean depth of a row in a random tree over `rows` rows.
double expected_depth(double rows) {
  if (rows <= 2) return rows - 1;
  return 2 * (std::log(rows - 1) + std::numbers::egamma) - 2 * (rows - 1) / rows;
}

struct Extremes {
  Values lowest, next_lowest, highest, next_highest;
};

Extremes extremes_of(RowsView rows, IndexSpan picks) {
  const Values above(rows.columns, INFINITY), below(rows.columns, -INFINITY);
  Extremes found{above, above, below, below};
  Pacer pacer;
  for (Index row : picks) {
    for (std::size_t c = 0; c < rows.columns; ++c) {
      const double cell = rows[row][c];
      if (cell >= found.next_lowest[c] && cell <= found.next_highest[c]) continue;
      found.next_lowest[c] = std::min(found.next_lowest[c], std::max(cell, found.lowest[c]));
      found.next_highest[c] = std::max(found.next_highest[c], std::min(cell, found.highest[c]));
      found.lowest[c] = std::min(found.lowest[c], cell);
      found.highest[c] = std::max(found.highest[c], cell);
    }
    pacer.passed(rows.columns);
  }
  return found;
}

class Grower {
 public:
  Grower(const NarrowRows& rows, std::size_t columns, Random& random)
      : rows_(rows), random_(random), columns_(all_indices(columns)) {}

  // The bag holds positions in the grower's own rows.
  GrownTree grow(std::size_t count) {
    tree_.bag = all_indices(count);
    most_depth_ = std::bit_width(count - 1);
    divide(tree_.nodes.add_leaf(expected_depth(count)), tree_.bag, 0);
    return std::move(tree_);
  }

 private:
  void divide(Index node, std::span<Index> picks, std::size_t depth) {
    for (std::size_t untried = columns_.size();
         untried > 0 && picks.size() > 1 && depth < most_depth_; --untried) {
      std::swap(columns_[random_.below(untried)], columns_[untried - 1]);
      const Index column = columns_[untried - 1];
      float low = INFINITY, high = -INFINITY;
      for (Index pick : picks) {
        low = std::min(low, rows_[pick][column]);
        high = std::max(high, rows_[pick][column]);
      }
      if (low == high) continue;
      const float threshold = threshold_between(low, high, random_.uniform());
      const std::size_t left = rows_.partition(picks, column, threshold);
      tree_.nodes.split(node, column, threshold);
      const Index child = tree_.nodes.add_leaf(depth + 1 + expected_depth(left));
      tree_.nodes.add_leaf(depth + 1 + expected_depth(picks.size() - left));
      divide(child, picks.first(left), depth + 1);
      return divide(child + 1, picks.subspan(left), depth + 1);
    }
    tree_.bag_values.insert(tree_.bag_values.end(), picks.size(), tree_.nodes.values[node]);
  }

  const NarrowRows& rows_;
  Random& random_;
  Indices columns_;
  std::size_t most_depth_ = 0;
  GrownTree tree_;
};

void count_as_seen(IndexSpan picks, RowsView rows, const Narrowing& narrowing, GrownTree& tree) {
  const NarrowRows narrow = narrowing.apply(gather(rows, picks));
  const Nodes& nodes = tree.nodes;
  for (std::size_t i = 0; i < picks.size(); ++i) {
    Index at = 0;
    while (nodes.children[at] != at) {
      at = nodes.children[at] + (narrow[i][nodes.columns[at]] > nodes.thresholds[at]);
    }
    tree.bag.push_back(picks[i]);
    tree.bag_values.push_back(nodes.values[at]);
  }
}

}  // namespace

Fitted<IsolationForest> IsolationForest::fit(RowsView rows, IndexSpan usable,
                                             const validation::Groups& groups,
                                             const IsolationOptions& options, Context& context) {
  require_rows(rows, 1);
  require_rows_exist(usable, rows.rows);
  require(!usable.empty() && options.most_rows >= 1, "A tree needs at least 1 row.");
  require(options.trees >= 1 && options.trees <= kMostTrees, "Grow from 1 to 10,000 trees.");
  const auto drawn = std::clamp<std::size_t>(kBagShare * usable.size(), 1, options.most_rows);
  require(groups.size() == rows.rows, "Give one group per row.");
  const validation::Companions companions(groups);
  const Narrowing narrowing(rows);
  std::vector<GrownTree> grown(options.trees);
  {
    Progress progress(context, "growing trees", options.trees);
    parallel_for(options.trees, block_for(100.0 * drawn), context,
                 [&](std::size_t begin, std::size_t end) {
                   for (std::size_t tree = begin; tree < end; ++tree) {
                     Random random(options.seed, tree);
                     Indices bag = random.sample(usable.size(), drawn);
                     for (Index& pick : bag) pick = usable[pick];
                     const NarrowRows narrow = narrowing.apply(gather(rows, bag));
                     grown[tree] = Grower(narrow, rows.columns, random).grow(drawn);
                     grown[tree].bag = gather(bag, grown[tree].bag);
                     std::ranges::sort(bag);
                     count_as_seen(companions.of(bag), rows, narrowing, grown[tree]);
                     progress.advance();
                   }
                 });
  }
  IsolationForest model;
  model.trees_ = Trees(narrowing, grown);
  model.typical_depth_ = expected_depth(drawn);
  const Extremes extremes = options.judges_range ? extremes_of(rows, usable) : Extremes();
  model.low_ = extremes.lowest;
  model.high_ = extremes.highest;
  Values depths = model.trees_.out_of_bag_means(model.trees_.sums(rows, context), grown);
  // A row that alone sets an end of the range would lie beyond it, had it been left out.
  Values scores =
      usable.size() > 2
          ? model.scores_from(std::move(depths), rows, extremes.next_lowest, extremes.next_highest,
                              context)
          : model.scores_from(std::move(depths), rows, model.low_, model.high_, context);
  validation::level_equal_rows(rows, usable, groups, model, scores, context);
  return {std::move(model), std::move(scores)};
}

void IsolationForest::restore() const {
  require((low_.empty() || low_.size() == columns()) && high_.size() == low_.size() &&
              typical_depth_ >= 0,
          "The isolation forest's sizes disagree.");
}

Values IsolationForest::score_grid(GridView rows, Context& context) const {
  return scores_from(trees_.means(rows, context), rows, low_, high_, context);
}

Values IsolationForest::scores_from(Values depths, GridView rows, ValueSpan low, ValueSpan high,
                                    Context& context) const {
  parallel_for(rows.rows, block_for(columns() + 10.0), context,
               [&](std::size_t begin, std::size_t end) {
                 for (std::size_t row = begin; row < end; ++row) {
                   double uncut = 1;
                   for (std::size_t c = 0; c < low.size(); ++c) {
                     const double range = high[c] - low[c];
                     const double excess = std::max(low[c] - rows(row, c), rows(row, c) - high[c]);
                     if (excess > 0) uncut = std::min(uncut, range / (range + excess));
                   }
                   const double depth = typical_depth_ > 0 ? depths[row] / typical_depth_ : 1;
                   depths[row] = std::exp2(-depth * uncut);
                 }
               });
  return depths;
}

}  // namespace outskirts::forest
