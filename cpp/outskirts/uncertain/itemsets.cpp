#include "outskirts/uncertain/itemsets.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "outskirts/base/errors.hpp"

namespace outskirts::uncertain {
namespace {

struct Entry {
  Index item;
  double probability;
  auto operator<=>(const Entry&) const = default;
};

// An itemset in one transaction: its probability, and the entries that may extend it.
struct Occurrence {
  Index begin, end;
  double probability;
};
using Occurrences = std::vector<Occurrence>;

class Miner {
 public:
  Miner(std::vector<Entry> entries, std::size_t item_count, double min_support,
        std::size_t max_itemsets, Context& context)
      : entries_(std::move(entries)),
        // A support that equals min_support on paper may round to just below it.
        least_(min_support * (1 - 1e-10)),
        most_(max_itemsets),
        context_(context),
        supports_(item_count),
        slots_(item_count) {}

  Itemsets mine(const Occurrences& everywhere) {
    probe(everywhere);
    for (bool grew = true; grew;) grew = extend(0, everywhere);
    return std::move(found_);
  }

 private:
  // Node 0 is the empty set, and node i + 1 is itemset i.
  struct Node {
    Index first_child = 0, children = 0;
    bool finished = false;
  };

  // Every subset of a frequent itemset is frequent, so one long itemset proves an explosion.
  void probe(Occurrences occurrences) {
    for (std::uint64_t subsets = 1;; subsets = 2 * subsets + 1) {
      const std::vector<Entry> frequent = frequent_extensions(occurrences);
      if (frequent.empty()) return;
      require_room(subsets);
      Occurrences next;
      for_each_entry(occurrences, [&](Index item, Occurrence longer) {
        if (item == frequent[0].item) next.push_back(longer);
      });
      occurrences = std::move(next);
    }
  }

  // Adds one level below `node`, and returns whether that found anything.
  bool extend(Index node, const Occurrences& occurrences) {
    const auto [first, count, _] = nodes_[node];
    if (count == 0) {
      const std::vector<Entry> frequent = frequent_extensions(occurrences);
      require_room(found_.items.size() + frequent.size());
      nodes_[node] = {static_cast<Index>(nodes_.size()), static_cast<Index>(frequent.size())};
      for (const auto& [item, support] : frequent) {
        found_.parents.push_back(node);
        found_.items.push_back(item);
        found_.supports.push_back(support);
        // A longer itemset would need a later sibling to be frequent too.
        nodes_.push_back({.finished = item == frequent.back().item});
      }
      return !frequent.empty();
    }
    std::vector<Occurrences> children(count);
    for (Index i = 0; i < count; ++i)
      slots_[found_.items[first + i - 1]] = nodes_[first + i].finished ? 0 : i + 1;
    for_each_entry(occurrences, [&](Index item, Occurrence longer) {
      if (slots_[item] && longer.begin < longer.end) children[slots_[item] - 1].push_back(longer);
    });
    for (Index i = 0; i < count; ++i) slots_[found_.items[first + i - 1]] = 0;
    bool grew = false;
    for (Index i = 0; i < count; ++i) {
      if (nodes_[first + i].finished) continue;
      const bool fruitful = extend(first + i, std::exchange(children[i], {}));
      nodes_[first + i].finished = !fruitful;
      grew |= fruitful;
    }
    return grew;
  }

  // Each with its support, by ascending item.
  std::vector<Entry> frequent_extensions(const Occurrences& occurrences) {
    Indices seen;
    for_each_entry(occurrences, [&](Index item, Occurrence longer) {
      if (supports_[item] == 0 && longer.probability > 0) seen.push_back(item);
      supports_[item] += longer.probability;
    });
    std::vector<Entry> frequent;
    for (Index item : seen) {
      const double support = std::exchange(supports_[item], 0);
      if (support >= least_) frequent.push_back({item, support});
    }
    std::sort(frequent.begin(), frequent.end());
    return frequent;
  }

  void require_room(std::uint64_t itemsets) const {
    if (itemsets <= most_) return;
    throw InvalidInput("There are more than " + std::to_string(most_) +
                       " frequent itemsets. Raise min_support, which is a number of transactions "
                       "and not a share, or raise max_itemsets.");
  }

  template <class Use>
  void for_each_entry(const Occurrences& occurrences, Use use) {
    for (const auto& [begin, end, probability] : occurrences) {
      for (Index at = begin; at < end; ++at)
        use(entries_[at].item, {at + 1, end, probability * entries_[at].probability});
      if ((work_ += end - begin) < 100'000) continue;
      work_ = 0;
      context_.poll();
    }
  }

  const std::vector<Entry> entries_;
  const double least_;
  const std::size_t most_;
  Context& context_;
  Values supports_;  // per item; all 0 between calls
  Indices slots_;    // likewise
  std::size_t work_ = 0;
  std::vector<Node> nodes_ = {Node()};
  Itemsets found_;
};

}  // namespace

Itemsets frequent_itemsets(const Transactions& transactions, double min_support,
                           std::size_t max_itemsets, Context& context) {
  const auto& [ends, items, probabilities, item_count] = transactions;
  require(min_support > 0, "min_support must be above 0.");
  require(max_itemsets <= kMaxRows, "max_itemsets must be at most 2,000,000,000.");
  require(items.size() == probabilities.size() && item_count <= items.size() &&
              std::is_sorted(ends.begin(), ends.end()) &&
              (ends.empty() ? 0 : ends.back()) == items.size(),
          "The transactions' sizes disagree.");
  Values supports(item_count);
  for (std::size_t at = 0; at < items.size(); ++at) {
    require(items[at] < item_count && probabilities[at] >= 0 && probabilities[at] <= 1,
            "Each item must exist, with a probability from 0 to 1.");
    supports[items[at]] += probabilities[at];
  }
  std::vector<Entry> entries;
  Occurrences everywhere;
  Index at = 0;
  for (Index end : ends) {
    const Index begin = entries.size();
    for (; at < end; ++at) {
      if (probabilities[at] > 0 && supports[items[at]] >= min_support * (1 - 1e-9))
        entries.push_back({items[at], probabilities[at]});
    }
    std::sort(entries.begin() + begin, entries.end());
    everywhere.push_back({begin, static_cast<Index>(entries.size()), 1});
    if (everywhere.size() % 1024 == 0) context.poll();
  }
  return Miner(std::move(entries), item_count, min_support, max_itemsets, context).mine(everywhere);
}

}  // namespace outskirts::uncertain
