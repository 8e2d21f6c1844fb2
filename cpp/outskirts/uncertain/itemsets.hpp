// Frequent itemsets by expected support; our formulation, after U-Apriori (Chui, Kao and Hung,
// 2007).
//
// An itemset's expected support is the sum, over transactions, of the product of its items'
// probabilities. It cannot rise when an item is added, so only frequent itemsets are extended.
// They are found level by level, so that an explosion shows early. Each level walks the earlier
// ones depth first, which keeps memory within the input's size times the longest itemset.
#pragma once

#include "outskirts/base/context.hpp"
#include "outskirts/base/matrix.hpp"

namespace outskirts::uncertain {

// Transaction t holds the entries from ends[t − 1] up to ends[t].
struct Transactions {
  IndexSpan ends, items;
  ValueSpan probabilities;
  std::size_t item_count;
};

// Itemset i is itemset parents[i] − 1, an earlier one, plus items[i]. Parent 0 is the empty set.
struct Itemsets {
  Indices parents, items;
  Values supports;
};

Itemsets frequent_itemsets(const Transactions& transactions, double min_support,
                           std::size_t max_itemsets, Context& context);

}  // namespace outskirts::uncertain
