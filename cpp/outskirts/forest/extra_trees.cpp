#include "outskirts/forest/extra_trees.hpp"

#include <algorithm>
#include <cmath>
#include <queue>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::forest {
namespace {

constexpr std::size_t kJudges = 256;

struct Leaf {
  Index node;
  std::span<Index> flagged, others;
  // Its best split.
  double gain = 0;
  Index column = 0;
  float threshold = 0;

  std::size_t size() const { return flagged.size() + others.size(); }
  bool operator<(const Leaf& other) const { return gain < other.gain; }
};

class Grower {
 public:
  Grower(const NarrowRows& rows, std::size_t columns, const ExtraTreesOptions& options,
         Random& random)
      : rows_(rows), options_(options), random_(random), columns_(all_indices(columns)) {
    const double tried =
        options.column_share > 0 ? options.column_share * columns : std::sqrt(columns);
    tried_ = std::max<std::size_t>(std::lround(tried), 1);
    for (auto* lanes : {&low_, &high_, &thresholds_, &flagged_left_, &others_left_}) {
      lanes->resize(rows.stride);
    }
  }

  // Splits the best leaf first, and adds each split's gain to its column.
  GrownTree grow(Indices flagged, Indices others, double* gains) {
    open(flagged, others);
    for (std::size_t leaves = 1; !open_.empty(); ++leaves) {
      const Leaf leaf = open_.top();
      open_.pop();
      if (leaves >= options_.most_leaves) {
        close(leaf);
        continue;
      }
      gains[leaf.column] += leaf.gain;
      tree_.nodes.split(leaf.node, leaf.column, leaf.threshold);
      const std::size_t f = rows_.partition(leaf.flagged, leaf.column, leaf.threshold);
      const std::size_t o = rows_.partition(leaf.others, leaf.column, leaf.threshold);
      open(leaf.flagged.first(f), leaf.others.first(o));
      open(leaf.flagged.subspan(f), leaf.others.subspan(o));
    }
    return std::move(tree_);
  }

 private:
  void open(std::span<Index> flagged, std::span<Index> others) {
    const double size = std::max<std::size_t>(flagged.size() + others.size(), 1);
    Leaf leaf{tree_.nodes.add_leaf(flagged.size() / size), flagged, others};
    if (!flagged.empty() && !others.empty() && leaf.size() >= 2 * options_.least_leaf_rows) {
      find_split(leaf);
    }
    leaf.gain > 0 ? open_.push(leaf) : close(leaf);
  }

  void close(const Leaf& leaf) {
    tree_.bag.insert(tree_.bag.end(), leaf.flagged.begin(), leaf.flagged.end());
    tree_.bag.insert(tree_.bag.end(), leaf.others.begin(), leaf.others.end());
    tree_.bag_values.resize(tree_.bag.size(), tree_.nodes.values[leaf.node]);
  }

  // Brings a random choice of the columns that vary in the leaf to the front of `columns_`.
  IndexSpan choose_columns() {
    std::size_t chosen = 0;
    for (std::size_t end = columns_.size(); chosen < std::min(tried_, end);) {
      std::swap(columns_[chosen], columns_[chosen + random_.below(end - chosen)]);
      if (low_[columns_[chosen]] < high_[columns_[chosen]]) {
        ++chosen;
      } else {
        std::swap(columns_[chosen], columns_[--end]);
      }
    }
    return IndexSpan(columns_).first(chosen);
  }

  // The unflagged rows that a split is judged by. Many would say little more than some.
  IndexSpan judges_of(IndexSpan others) {
    const std::size_t step = others.size() / kJudges;
    if (step < 2) return others;
    judges_.clear();
    for (std::size_t i = random_.below(step); i < others.size(); i += step)
      judges_.push_back(others[i]);
    return judges_;
  }

  void find_split(Leaf& leaf) {
    const simd::Kernels& kernels = simd::kernels();
    const simd::NodeRows flagged = rows_.node(leaf.flagged),
                         others = rows_.node(judges_of(leaf.others));
    const double per_judge = static_cast<double>(leaf.others.size()) / others.count;
    std::fill(low_.begin(), low_.end(), INFINITY);
    std::fill(high_.begin(), high_.end(), -INFINITY);
    kernels.widen_ranges(flagged, low_.data(), high_.data());
    kernels.widen_ranges(others, low_.data(), high_.data());
    const IndexSpan chosen = choose_columns();
    const double size = leaf.size();
    for (Index c : chosen) thresholds_[c] = threshold_between(low_[c], high_[c], random_.uniform());
    kernels.count_at_most(others, thresholds_.data(), others_left_.data());
    kernels.count_at_most(flagged, thresholds_.data(), flagged_left_.data());
    for (Index c : chosen) {
      const double left = flagged_left_[c] + others_left_[c] * per_judge, right = size - left;
      if (std::min(left, right) < options_.least_leaf_rows) continue;
      // The fall in Gini impurity.
      const double gain =
          square(flagged_left_[c] * size - left * leaf.flagged.size()) / (left * right * size);
      if (gain <= leaf.gain) continue;
      leaf.gain = gain;
      leaf.column = c;
      leaf.threshold = thresholds_[c];
    }
  }

  const NarrowRows& rows_;
  const ExtraTreesOptions& options_;
  Random& random_;
  Indices columns_, judges_;
  std::size_t tried_;
  std::vector<float> low_, high_, thresholds_, flagged_left_, others_left_;
  std::priority_queue<Leaf> open_;
  GrownTree tree_;
};

}  // namespace

ExtraTreesFit ExtraTrees::fit(RowsView rows, IndexSpan flagged, const ExtraTreesOptions& options,
                              Context& context) {
  require_rows(rows, 1);
  return fit(rows, all_indices(rows.rows), flagged, options, context);
}

ExtraTreesFit ExtraTrees::fit(GridView rows, IndexSpan picks, IndexSpan flagged,
                              const ExtraTreesOptions& options, Context& context) {
  require_rows({nullptr, picks.size(), rows.columns}, 1);
  require_rows_exist(picks, rows.rows);
  require_rows_exist(flagged, picks.size());
  require(options.trees >= 1 && options.trees <= kMostTrees, "Grow from 1 to 10,000 trees.");
  std::vector<char> is_flagged(picks.size());
  for (Index row : flagged) is_flagged[row] = true;
  const Narrowing narrowing(gather_rows(
      rows,
      gather(Indices(picks.begin(), picks.end()), spread_indices(picks.size(), kRoughMedianRows))));
  const NarrowRows narrow = narrowing.apply(rows, picks);

  ExtraTreesFit fit;
  const auto bag_size = [&](std::size_t count) {
    return options.bags ? std::max<std::size_t>(kBagShare * count, 1) : count;
  };
  const std::size_t drawn = std::min(bag_size(picks.size()), options.most_rows);
  const bool draws_flagged_apart = drawn < bag_size(picks.size()) && !flagged.empty();
  const std::size_t flagged_drawn = std::min(bag_size(flagged.size()), options.most_rows / 2);
  std::vector<GrownTree> grown(options.trees);
  Matrix gains(options.trees, rows.columns);
  {
    Progress progress(context, "growing trees", options.trees);
    parallel_for(options.trees, 2, context, [&](std::size_t begin, std::size_t end) {
      for (std::size_t tree = begin; tree < end; ++tree) {
        Random random(options.seed, tree);
        Indices bags[2];
        for (Index row : random.sample(picks.size(), drawn))
          bags[is_flagged[row] != 0].push_back(row);
        if (draws_flagged_apart) {
          bags[1] = random.sample(flagged.size(), flagged_drawn);
          for (Index& pick : bags[1]) pick = flagged[pick];
        }
        grown[tree] = Grower(narrow, rows.columns, options, random)
                          .grow(std::move(bags[1]), std::move(bags[0]), gains[tree]);
        progress.advance();
      }
    });
  }
  fit.model.trees_ = Trees(narrowing, grown);
  if (options.bags)
    fit.out_of_bag = fit.model.trees_.out_of_bag_means(
        gather(fit.model.trees_.sums(rows, context), picks), grown);
  const double total = sum(gains.cells);
  for (std::size_t c = 0; c < rows.columns; ++c) {
    const double gain = sum(column_values(gains, c, all_indices(options.trees)));
    fit.relevances.push_back(total > 0 ? gain / total : 1.0 / rows.columns);
  }
  return fit;
}

}  // namespace outskirts::forest
