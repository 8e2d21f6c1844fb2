#include "outskirts/review/votes.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"

namespace outskirts::review {
namespace {

using Byte = std::uint8_t;

constexpr std::size_t kMostNodes = 255, kBlockRows = 2048;

struct Example : Verdict {
  double weight;
};

// The children of split i are the nodes 2i + 1 and 2i + 2.
struct Split {
  const Byte* cells = nullptr;
  Byte node = 0, threshold = 0;
};

struct Tree {
  std::vector<Split> splits;
  std::vector<float> shares;
};

Tally tally_of(std::span<const Example> examples) {
  Tally tally;
  for (const Example& each : examples) tally.add(each.is_find, each.weight);
  return tally;
}

class Grower {
 public:
  Grower(const Sketch& sketch, const VoteOptions& options, Random& random)
      : columns_(sketch.columns()), options_(options), random_(random) {}

  Tree grow(std::span<Example> examples) {
    open(examples, options_.root_share);
    for (std::size_t node = 0; node < nodes_.size() && nodes_.size() + 2 <= kMostNodes; ++node) {
      const std::span<Example> own = nodes_[node];
      Split split = best_split(own);
      if (!split.cells) continue;
      split.node = static_cast<Byte>(node);
      tree_.splits.push_back(split);
      const auto right = std::ranges::stable_partition(
          own, [&](const Example& each) { return split.cells[each.row] <= split.threshold; });
      open(own.first(own.size() - right.size()), tree_.shares[node]);
      open(own.last(right.size()), tree_.shares[node]);
    }
    return std::move(tree_);
  }

 private:
  void open(std::span<Example> examples, double parent_share) {
    nodes_.push_back(examples);
    tree_.shares.push_back(tally_of(examples).share(parent_share, options_.parent_weight));
  }

  Split best_split(std::span<const Example> examples) {
    const Tally whole = tally_of(examples);
    Split best;
    if (whole.finds == 0 || whole.finds == whole.all) return best;
    double best_gain = 0, to_try = options_.column_share * columns_.size();
    for (std::size_t c = 0; c < columns_.size() && to_try > 0; ++c) {
      std::swap(columns_[c], columns_[c + random_.below(columns_.size() - c)]);
      const Byte* cells = columns_[c];
      Byte low = 255, high = 0;
      for (const Example& each : examples) {
        low = std::min(low, cells[each.row]);
        high = std::max(high, cells[each.row]);
      }
      if (low == high) continue;
      --to_try;
      const auto threshold = static_cast<Byte>(low + random_.below(high - low));
      Tally left;
      for (const Example& each : examples) {
        left.add(each.is_find, each.weight * (cells[each.row] <= threshold));
      }
      // The fall in Gini impurity.
      const double gain = square(left.finds * whole.all - left.all * whole.finds) /
                          (left.all * (whole.all - left.all));
      if (gain <= best_gain) continue;
      best_gain = gain;
      best = {.cells = cells, .threshold = threshold};
    }
    return best;
  }

  std::vector<const Byte*> columns_;
  const VoteOptions& options_;
  Random& random_;
  std::vector<std::span<Example>> nodes_;
  Tree tree_;
};

// Every split is tried on every row, in loops that compilers make vector code of.
void add_votes(const Tree& tree, std::size_t first, std::size_t count, float* totals) {
  Byte nodes[kBlockRows] = {};
  Byte left = 1;
  for (const Split split : tree.splits) {
    const Byte* cells = split.cells + first;
    for (std::size_t i = 0; i < count; ++i) {
      const Byte child = left + (cells[i] > split.threshold);
      nodes[i] = nodes[i] == split.node ? child : nodes[i];
    }
    left += 2;
  }
  for (std::size_t i = 0; i < count; ++i) totals[i] += tree.shares[nodes[i]];
}

}  // namespace

std::vector<float> votes_of(const Sketch& sketch, const Verdicts& verdicts,
                            const VoteOptions& options, std::uint64_t seed, Context& context) {
  std::vector<float> votes(sketch.rows());
  Verdicts by_answer[2];
  for (Verdict verdict : verdicts) by_answer[verdict.is_find].push_back(verdict);
  if (by_answer[true].empty()) return votes;

  std::vector<Tree> trees(options.trees);
  parallel_for(trees.size(), 4, context, [&](std::size_t begin, std::size_t end) {
    for (std::size_t tree = begin; tree < end; ++tree) {
      Random random(seed, tree);
      std::vector<Example> examples;
      for (const Verdicts& alike : by_answer) {
        const Indices drawn = random.sample(alike.size(), options.most_verdicts);
        for (Index i : drawn) examples.push_back({alike[i], 1.0 * alike.size() / drawn.size()});
      }
      for (std::size_t i = 0; i < options.random_rows; ++i) {
        examples.push_back({{random.below(sketch.rows()), false}, options.random_weight});
      }
      trees[tree] = Grower(sketch, options, random).grow(examples);
    }
  });
  parallel_for(votes.size(), kBlockRows, context, [&](std::size_t begin, std::size_t end) {
    for (const Tree& tree : trees) add_votes(tree, begin, end - begin, &votes[begin]);
    for (std::size_t row = begin; row < end; ++row) votes[row] /= trees.size();
  });
  return votes;
}

}  // namespace outskirts::review
