#include "outskirts/forest/boosted_trees.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/statistics.hpp"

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
  std::span<Index> drawn;
  Pull total;
  Pull* histogram;
  // Its best split.
  double gain = 0;
  Index column = 0, choice = 0, bin = 0;  // the second among the tree's columns
  Pull left = {};
};

using Bin = std::uint8_t;

// Rows of the leaf `from` move to a new leaf, the next in turn, if their bin is above the `last`.
struct Turn {
  Index column;
  Bin last, from;
};

class Booster {
 public:
  Booster(const BinnedRows& rows, IndexSpan flagged, IndexSpan others, double odds,
          const BoostingOptions& options)
      : rows_(rows),
        options_(options),
        random_(options.seed),
        places_(rows.rows()),
        varying_(indices_where(rows.columns(), [&](Index c) { return !rows.cuts(c).empty(); })) {
    std::ranges::merge(flagged, others, std::back_inserter(examples_));
    for (Index row : flagged) places_[row] = 1;
    for (Index row : examples_) targets_.push_back(places_[row]);
    odds_.assign(examples_.size(), odds);
    errors_.resize(examples_.size());
    drawn_.resize(examples_.size());
    spare_.resize(examples_.size());
    update_errors({1, 1});
  }

  Nodes next_tree() {
    choose_columns();
    Nodes nodes;
    std::vector<Leaf> leaves{root(nodes)};
    std::vector<Turn> turns;
    while (leaves.size() < options_.most_leaves) {
      const auto best = std::ranges::max_element(leaves, {}, &Leaf::gain);
      if (!(best->gain > 0)) break;
      turns.push_back(
          {best->column, static_cast<Bin>(best->bin), static_cast<Bin>(best - leaves.begin())});
      const Leaf right = split(*best, histogram(leaves.size()), nodes);
      leaves.push_back(right);
    }
    learn(turns, leaves, nodes);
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

  const Bin* drawn_bins(std::size_t choice) const {
    return drawn_bins_.data() + choice * pulls_.size();
  }
  Pull* histogram(std::size_t slot) { return histograms_.data() + slot * starts_.back(); }

  Index add_leaf(const Pull& total, Nodes& nodes) const {
    return nodes.add_leaf(options_.learning_rate * total.slope /
                          (total.curvature + options_.ridge));
  }

  // Trying every split on every row takes a byte each, which is less than sorting them into leaves.
  void learn(const std::vector<Turn>& turns, const std::vector<Leaf>& leaves, const Nodes& nodes) {
    std::ranges::fill(places_, 0);
    Bin next = 0;
    for (const auto [column, last, from] : turns) {
      simd::kernels().move_above(rows_.bins(column), last, from, ++next, places_.data(),
                                 places_.size());
    }
    Values factors;
    for (const Leaf& leaf : leaves) factors.push_back(std::exp(nodes.values[leaf.node]));
    update_errors(factors);
  }

  // In plain loops and several sums, which compilers turn into vector code.
  void update_errors(const Values& factors) {
    const std::size_t count = examples_.size();
    for (std::size_t i = 0; i < count; ++i)
      errors_[i] = std::clamp(odds_[i] *= factors[places_[examples_[i]]], 1e-30, 1e30);
    for (std::size_t i = 0; i < count; ++i)
      errors_[i] = (targets_[i] + (1 - targets_[i]) * errors_[i]) / (1 + errors_[i]);
    double sums[8] = {};
    std::size_t i = 0;
    for (; i + std::size(sums) <= count; i += std::size(sums)) {
      for (std::size_t k = 0; k < std::size(sums); ++k) sums[k] += errors_[i + k];
    }
    for (; i < count; ++i) sums[0] += errors_[i];
    total_error_ = sum(sums);
  }

  Leaf root(Nodes& nodes) {
    const std::size_t count = examples_.size();
    const bool thins = count > options_.most_rows;
    const auto kept_share = [&, per_error = options_.most_rows / total_error_](std::size_t i) {
      return thins ? std::min(per_error * errors_[i], 1.0) : 1.0;
    };
    std::size_t drawn = 0;
    Random random = random_;
    const double scale = options_.row_share * 0x1p32;
    const auto draw = [&](std::size_t i, std::uint32_t bits) {
      spare_[drawn] = i;
      drawn += bits < scale * kept_share(i);
    };
    for (std::size_t i = 0; i < count; i += 2) {
      const std::uint64_t bits = random.bits();
      draw(i, bits >> 32);
      if (i + 1 < count) draw(i + 1, bits);
    }
    random_ = random;

    // The drawn rows' bins are copied side by side, where the cache holds them.
    pulls_.resize(drawn);
    drawn_bins_.resize(drawn * chosen_.size());
    Pull total;
    for (Index k = 0; k < drawn; ++k) {
      const Index i = spare_[k];
      const double error = errors_[i], pull = error / kept_share(i);
      total += pulls_[k] = {(2 * targets_[i] - 1) * pull, (1 - error) * pull};
      drawn_[k] = k;
      spare_[k] = examples_[i];
    }
    for (std::size_t c = 0; c < chosen_.size(); ++c) {
      const Bin* const __restrict from = rows_.bins(chosen_[c]);
      Bin* const __restrict to = drawn_bins_.data() + c * drawn;
      const Index* const __restrict picks = spare_.data();
      for (std::size_t k = 0; k < drawn; ++k) to[k] = from[picks[k]];
    }
    Leaf leaf{add_leaf(total, nodes), std::span(drawn_).first(drawn), total, histogram(0)};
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
    const auto goes_left = [bins = drawn_bins(parent.choice), last = parent.bin](Index row) {
      return bins[row] <= last;
    };
    const std::size_t drawn = divide(parent.drawn, goes_left);
    leaf = {add_leaf(parent.left, nodes), parent.drawn.first(drawn), parent.left, parent.histogram};
    const Pull remainder = parent.total - parent.left;
    Leaf right{add_leaf(remainder, nodes), parent.drawn.subspan(drawn), remainder,
               parent.histogram};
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
      bins[k] = drawn_bins(first + k);
      sums[k] = leaf.histogram + starts_[first + k];
    }
    for (Index row : leaf.drawn) {
      const Pull pull = pulls_[row];
#pragma GCC unroll 8
      for (std::size_t k = 0; k < kColumns; ++k) sums[k][bins[k][row]] += pull;
    }
  }

  void tally(const Leaf& leaf) const {
    std::fill_n(leaf.histogram, starts_.back(), Pull{});
    std::size_t k = 0;
    for (; k + 8 <= chosen_.size(); k += 8) tally_from<8>(k, leaf);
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
        leaf.choice = k;
        leaf.bin = cut;
        leaf.left = left;
      }
    }
  }

  const BinnedRows& rows_;
  const BoostingOptions& options_;
  Random random_;
  Indices examples_;
  // For each example: 1 if it is flagged, the odds of that under the trees so far, and how far
  // their chance is off.
  std::vector<float> targets_, errors_;
  Values odds_;
  double total_error_ = 0;
  std::vector<Bin> places_;  // each row's leaf
  // The examples that were drawn for this tree: their positions, leaf by leaf, and their cells.
  Indices drawn_, spare_;
  std::vector<Bin> drawn_bins_;
  std::vector<Pull> pulls_, histograms_;
  const Indices varying_;
  Indices chosen_, starts_;  // this tree's columns, and where each one's bins start
};

}  // namespace

BoostedTrees BoostedTrees::fit(const BinnedRows& rows, IndexSpan flagged, IndexSpan others,
                               const BoostingOptions& options, Context& context) {
  require_rows_exist(flagged, rows.rows());
  require_rows_exist(others, rows.rows());
  require(options.trees >= 1 && options.trees <= kMostTrees, "Grow from 1 to 10,000 trees.");
  require(options.most_leaves >= 1 && options.most_leaves <= 256 && options.cuts_tried >= 1 &&
              options.ridge > 0,
          "Boosting takes from 1 to 256 leaves, a cut to try and a ridge above 0.");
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

Values BoostedTrees::score_grid(GridView rows, Context& context) const {
  Values chances = trees_.sums(rows, context);
  for (double& chance : chances) chance = odds_ / (odds_ + std::exp(-chance));
  return chances;
}

}  // namespace outskirts::forest
