#include "outskirts/review/votes.hpp"

#include <algorithm>

#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"

namespace outskirts::review {
namespace {

using Byte = std::uint8_t;

constexpr std::size_t kMostNodes = 255, kBlockRows = 1024;

// The rows' bytes, one row after another.
std::vector<Byte> cells_of(const Sketch& sketch, IndexSpan rows) {
  const std::size_t width = sketch.columns().size();
  std::vector<Byte> cells(rows.size() * width);
  for (std::size_t c = 0; c < width; ++c) {
    for (std::size_t i = 0; i < rows.size(); ++i)
      cells[i * width + c] = sketch.columns()[c][rows[i]];
  }
  return cells;
}

struct Example {
  const Byte* cells;
  float weight;
  bool is_find;
};

Tally tally_of(std::span<const Example> examples) {
  Tally tally;
  for (const Example& each : examples) tally.add(each.is_find, each.weight);
  return tally;
}

}  // namespace

// Its loops run across the columns, so that compilers make vector code of them.
class Votes::Grower {
 public:
  Grower(std::size_t width, const VoteOptions& options, Random& random)
      : width_(width), columns_(all_indices(width)), options_(options), random_(random) {}

  Tree grow(std::span<Example> examples) {
    open(examples, options_.root_share);
    for (std::size_t node = 0; node < nodes_.size() && nodes_.size() + 2 <= kMostNodes; ++node) {
      const std::span<Example> own = nodes_[node];
      std::optional<Split> split = best_split(own);
      if (!split) continue;
      split->node = static_cast<Byte>(node);
      tree_.splits.push_back(*split);
      const auto right = std::ranges::stable_partition(
          own, [&](const Example& each) { return each.cells[split->column] <= split->threshold; });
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

  // Draws a threshold in some of the columns that vary, and returns those columns.
  Indices draw_thresholds(std::span<const Example> examples, Byte* thresholds) {
    const std::size_t width = width_;
    std::vector<Byte> lows(width, 255), highs(width, 0);
    Byte *low = lows.data(), *high = highs.data();
    for (const Example& each : examples) {
      const Byte* cells = each.cells;
      for (std::size_t c = 0; c < width; ++c) {
        low[c] = std::min(low[c], cells[c]);
        high[c] = std::max(high[c], cells[c]);
      }
    }
    Indices tried;
    for (std::size_t at = 0; at < width && tried.size() < options_.column_share * width; ++at) {
      std::swap(columns_[at], columns_[at + random_.below(width - at)]);
      const Index c = columns_[at];
      if (low[c] == high[c]) continue;
      thresholds[c] = static_cast<Byte>(low[c] + random_.below(high[c] - low[c]));
      tried.push_back(c);
    }
    return tried;
  }

  std::optional<Split> best_split(std::span<const Example> examples) {
    const Tally whole = tally_of(examples);
    if (whole.finds == 0 || whole.finds == whole.all) return {};
    std::vector<Byte> thresholds(width_);
    const Indices tried = draw_thresholds(examples, thresholds.data());
    std::vector<float> left[2] = {std::vector<float>(width_), std::vector<float>(width_)};
    for (const Example each : examples) {
      float* sums = left[each.is_find].data();
      for (std::size_t c = 0; c < width_; ++c) {
        sums[c] += each.cells[c] <= thresholds[c] ? each.weight : 0.0f;
      }
    }
    std::optional<Split> best;
    double best_gain = 0;
    for (Index c : tried) {
      const double finds = left[true][c], all = finds + left[false][c];
      // The fall in Gini impurity.
      const double gain = square(finds * whole.all - all * whole.finds) / (all * (whole.all - all));
      if (!(gain > best_gain)) continue;
      best_gain = gain;
      best = {c, 0, thresholds[c]};
    }
    return best;
  }

  const std::size_t width_;
  Indices columns_;
  const VoteOptions& options_;
  Random& random_;
  std::vector<std::span<Example>> nodes_;
  Tree tree_;
};

Votes::Votes(const Sketch& sketch, const Verdicts& verdicts, const VoteOptions& options,
             std::uint64_t seed, Context& context)
    : sketch_(sketch), options_(options) {
  Indices by_answer[2];
  for (Verdict verdict : verdicts) by_answer[verdict.is_find].push_back(verdict.row);
  if (by_answer[true].empty()) return;
  const std::vector<Byte> cells[2] = {cells_of(sketch, by_answer[0]),
                                      cells_of(sketch, by_answer[1])};
  const std::size_t width = sketch.columns().size();

  trees_.resize(options.trees);
  parallel_for(trees_.size(), 4, context, [&](std::size_t begin, std::size_t end) {
    for (std::size_t tree = begin; tree < end; ++tree) {
      Random random(seed, tree);
      std::vector<Example> examples;
      for (const bool is_find : {false, true}) {
        const std::size_t count = by_answer[is_find].size();
        const Indices drawn = random.sample(count, options.most_verdicts);
        for (Index i : drawn) {
          examples.push_back({&cells[is_find][i * width], 1.0f * count / drawn.size(), is_find});
        }
      }
      Indices others(options.random_rows);
      for (Index& row : others) row = random.below(sketch.rows());
      const std::vector<Byte> theirs = cells_of(sketch, others);
      for (std::size_t i = 0; i < others.size(); ++i) {
        examples.push_back({&theirs[i * width], static_cast<float>(options.random_weight), false});
      }
      trees_[tree] = Grower(width, options, random).grow(examples);
    }
  });
}

// Every split is tried on every row, which takes no branch.
std::vector<float> Votes::votes(const std::vector<const Byte*>& columns, std::size_t rows,
                                std::size_t trees, Context& context) const {
  std::vector<float> found(rows);
  if (trees_.empty()) return found;
  parallel_for(rows, kBlockRows, context, [&](std::size_t begin, std::size_t end) {
    const std::size_t count = end - begin;
    for (const Tree& tree : std::span(trees_).first(trees)) {
      Byte nodes[kBlockRows] = {};
      Byte left = 1;
      for (const Split split : tree.splits) {
        const Byte* cells = columns[split.column] + begin;
        for (std::size_t i = 0; i < count; ++i) {
          const Byte child = left + (cells[i] > split.threshold);
          nodes[i] = nodes[i] == split.node ? child : nodes[i];
        }
        left += 2;
      }
      for (std::size_t i = 0; i < count; ++i) found[begin + i] += tree.shares[nodes[i]];
    }
    for (std::size_t row = begin; row < end; ++row) found[row] /= trees;
  });
  return found;
}

std::vector<float> Votes::rough(Context& context) const {
  const std::size_t trees = std::max(options_.rough_votes / sketch_.rows(), options_.least_trees);
  return votes(sketch_.columns(), sketch_.rows(), std::min(trees, trees_.size()), context);
}

std::vector<float> Votes::of(IndexSpan rows, Context& context) const {
  std::vector<Byte> cells;
  for (const Byte* column : sketch_.columns()) {
    for (Index row : rows) cells.push_back(column[row]);
  }
  std::vector<const Byte*> columns;
  for (std::size_t first = 0; first < cells.size(); first += rows.size())
    columns.push_back(&cells[first]);
  return votes(columns, rows.size(), trees_.size(), context);
}

}  // namespace outskirts::review
