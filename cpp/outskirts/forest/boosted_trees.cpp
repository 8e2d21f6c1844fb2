#include "outskirts/forest/boosted_trees.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/random.hpp"

namespace outskirts::forest {
namespace {

// The loss's fall per unit of score, and its curvature, summed over rows.
struct alignas(16) Pull {
  double slope = 0, curvature = 0;

  void operator+=(const Pull& other) {
    slope += other.slope;
    curvature += other.curvature;
  }
  Pull operator-(const Pull& other) const {
    return {slope - other.slope, curvature - other.curvature};
  }
};

struct Leaf {
  Index node;
  std::span<Index> drawn, rest;  // only the drawn rows shape the tree
  Pull total;
  Pull* histogram;
  // Its best split.
  double gain = 0;
  Index column = 0, bin = 0;
  Pull left = {};
};

class Booster {
 public:
  Booster(const BinnedRows& rows, IndexSpan flagged, IndexSpan others, double odds,
          const BoostingOptions& options)
      : rows_(rows),
        options_(options),
        random_(options.seed),
        is_flagged_(rows.rows()),
        odds_(rows.rows(), odds),
        pulls_(rows.rows()),
        spare_(flagged.size() + others.size()),
        varying_(indices_where(rows.columns(), [&](Index c) { return !rows.cuts(c).empty(); })) {
    std::ranges::merge(flagged, others, std::back_inserter(examples_));
    for (Index row : flagged) is_flagged_[row] = true;
  }

  Nodes next_tree() {
    choose_columns();
    Nodes nodes;
    std::vector<Leaf> leaves{root(nodes)};
    while (leaves.size() < options_.most_leaves) {
      const auto best = std::ranges::max_element(leaves, {}, &Leaf::gain);
      if (!(best->gain > 0)) break;
      const Leaf right = split(*best, histogram(leaves.size()), nodes);
      leaves.push_back(right);
    }
    for (const Leaf& leaf : leaves) {
      const double factor = std::exp(nodes.values[leaf.node]);
      for (const auto part : {leaf.drawn, leaf.rest}) {
        for (Index row : part) odds_[row] *= factor;
      }
    }
    return nodes;
  }

 private:
  void choose_columns() {
    const auto count = static_cast<std::size_t>(std::ceil(options_.column_share * varying_.size()));
    chosen_ = gather(varying_, random_.sample(varying_.size(), count));
    starts_.assign(1, 0);
    for (Index c : chosen_) starts_.push_back(starts_.back() + rows_.cuts(c).size() + 1);
    histograms_.resize(options_.most_leaves * starts_.back());
  }

  Pull* histogram(std::size_t slot) { return histograms_.data() + slot * starts_.back(); }

  Index add_leaf(const Pull& total, Nodes& nodes) const {
    return nodes.add_leaf(options_.learning_rate * total.slope /
                          (total.curvature + options_.ridge));
  }

  Leaf root(Nodes& nodes) {
    double errors = 0;
    for (Index row : examples_) {
      const double chance = odds_[row] / (1 + odds_[row]);
      pulls_[row] = {is_flagged_[row] - chance, chance * (1 - chance)};
      errors += std::abs(pulls_[row].slope);
    }
    const bool thins = examples_.size() > options_.most_rows;
    const auto kept_share = [&, per_error = options_.most_rows / errors](Index row) {
      return thins ? std::min(per_error * std::abs(pulls_[row].slope), 1.0) : 1.0;
    };
    const std::size_t drawn = divide(order_ = examples_, [&](Index row) {
      return random_.uniform() < options_.row_share * kept_share(row);
    });
    const std::span<Index> all(order_);
    Pull total;
    for (Index row : all.first(drawn)) {
      const double weight = 1 / kept_share(row);
      total += pulls_[row] = {weight * pulls_[row].slope, weight * pulls_[row].curvature};
    }
    Leaf leaf{add_leaf(total, nodes), all.first(drawn), all.subspan(drawn), total, histogram(0)};
    tally(leaf);
    find_split(leaf);
    return leaf;
  }

  // Moves the picks that go left to the front. Both sides keep their order, and so their locality.
  template <class GoesLeft>
  std::size_t divide(std::span<Index> picks, GoesLeft goes_left) {
    std::size_t left = 0, right = 0;
    for (Index pick : picks) {
      const bool is_left = goes_left(pick);
      picks[left] = spare_[right] = pick;
      left += is_left;
      right += !is_left;
    }
    std::copy_n(spare_.begin(), right, picks.begin() + left);
    return left;
  }

  // `leaf` becomes its left child, and the right one is returned.
  Leaf split(Leaf& leaf, Pull* free_histogram, Nodes& nodes) {
    const Leaf parent = leaf;
    nodes.split(parent.node, parent.column, rows_.cuts(parent.column)[parent.bin]);
    const auto goes_left = [bins = rows_.bins(parent.column), last = parent.bin](Index row) {
      return bins[row] <= last;
    };
    const std::size_t drawn = divide(parent.drawn, goes_left),
                      rest = divide(parent.rest, goes_left);
    leaf = {add_leaf(parent.left, nodes), parent.drawn.first(drawn), parent.rest.first(rest),
            parent.left, parent.histogram};
    const Pull remainder = parent.total - parent.left;
    Leaf right{add_leaf(remainder, nodes), parent.drawn.subspan(drawn), parent.rest.subspan(rest),
               remainder, parent.histogram};
    // The larger child's histogram is its parent's less its sibling's.
    Leaf& smaller = leaf.drawn.size() < right.drawn.size() ? leaf : right;
    smaller.histogram = free_histogram;
    tally(smaller);
    for (std::size_t b = 0; b < starts_.back(); ++b) {
      parent.histogram[b] = parent.histogram[b] - free_histogram[b];
    }
    find_split(leaf);
    find_split(right);
    return right;
  }

  // Several columns at once: in one alone, each sum would wait for the last to the same bin.
  template <std::size_t kColumns>
  void tally_from(std::size_t first, const Leaf& leaf) const {
    const std::uint8_t* bins[kColumns];
    Pull* sums[kColumns];
    for (std::size_t k = 0; k < kColumns; ++k) {
      bins[k] = rows_.bins(chosen_[first + k]);
      sums[k] = leaf.histogram + starts_[first + k];
    }
    for (Index row : leaf.drawn) {
      const Pull pull = pulls_[row];
      for (std::size_t k = 0; k < kColumns; ++k) sums[k][bins[k][row]] += pull;
    }
  }

  void tally(const Leaf& leaf) const {
    std::fill_n(leaf.histogram, starts_.back(), Pull{});
    std::size_t k = 0;
    for (; k + 4 <= chosen_.size(); k += 4) tally_from<4>(k, leaf);
    for (; k < chosen_.size(); ++k) tally_from<1>(k, leaf);
  }

  void find_split(Leaf& leaf) {
    const auto worth = [&](const Pull& side) {
      return square(side.slope) / (side.curvature + options_.ridge);
    };
    const double unsplit = worth(leaf.total);
    for (std::size_t k = 0; k < chosen_.size(); ++k) {
      const Pull* bins = leaf.histogram + starts_[k];
      const std::size_t cuts = starts_[k + 1] - starts_[k] - 1;
      const std::size_t step = (cuts + options_.cuts_tried - 1) / options_.cuts_tried;
      Pull left;
      for (std::size_t bin = 0, cut = random_.below(step); cut < cuts; cut += step) {
        for (; bin <= cut; ++bin) left += bins[bin];
        const Pull right = leaf.total - left;
        if (std::min(left.curvature, right.curvature) < options_.least_curvature) continue;
        const double gain = worth(left) + worth(right) - unsplit;
        if (gain <= leaf.gain) continue;
        leaf.gain = gain;
        leaf.column = chosen_[k];
        leaf.bin = cut;
        leaf.left = left;
      }
    }
  }

  const BinnedRows& rows_;
  const BoostingOptions& options_;
  Random random_;
  Indices examples_;
  std::vector<char> is_flagged_;
  Values odds_;  // of a flag, under the trees so far
  std::vector<Pull> pulls_, histograms_;
  Indices order_, spare_;
  const Indices varying_;
  Indices chosen_, starts_;  // this tree's columns, and where each one's bins start
};

}  // namespace

BoostedTrees BoostedTrees::fit(const BinnedRows& rows, IndexSpan flagged, IndexSpan others,
                               const BoostingOptions& options, Context& context) {
  require_rows_exist(flagged, rows.rows());
  require_rows_exist(others, rows.rows());
  require(options.trees >= 1 && options.trees <= kMostTrees, "Grow from 1 to 10,000 trees.");
  require(options.most_leaves >= 1 && options.cuts_tried >= 1 && options.ridge > 0,
          "Boosting takes a leaf, a cut to try and a ridge above 0.");
  const double odds = (flagged.size() + 0.5) / (others.size() + 0.5);
  Booster booster(rows, flagged, others, odds, options);
  std::vector<GrownTree> grown(options.trees);
  for (GrownTree& tree : grown) {
    tree.nodes = booster.next_tree();
    context.poll();
  }
  BoostedTrees model;
  model.trees_ = Trees(rows.narrowing(), grown);
  model.odds_ = odds;
  return model;
}

Values BoostedTrees::score_rows(RowsView rows, Context& context) const {
  Values chances = trees_.sums(rows, context);
  for (double& chance : chances) chance = odds_ / (odds_ + std::exp(-chance));
  return chances;
}

}  // namespace outskirts::forest
