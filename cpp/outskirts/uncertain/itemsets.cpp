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

  void extend(Index parent, std::size_t length, const Occurrences& occurrences) {
    Indices seen;
    for_each_entry(occurrences, [&](Index item, Occurrence longer) {
      if (supports_[item] == 0 && longer.probability > 0) seen.push_back(item);
      supports_[item] += longer.probability;
    });
    std::sort(seen.begin(), seen.end());
    const Index first = found.items.size();
    for (Index item : seen) {
      const double support = std::exchange(supports_[item], 0);
      if (support < least_) continue;
      found.parents.push_back(parent);
      found.items.push_back(item);
      found.supports.push_back(support);
      slots_[item] = found.items.size() - first;
    }
    std::vector<Occurrences> children(found.items.size() - first);
    if (children.empty()) return;
    // Every subset of a frequent itemset is frequent, so one long itemset proves an explosion.
    if (found.items.size() > most_ || (std::uint64_t{2} << length) - 1 > most_) {
      throw InvalidInput("There are more than " + std::to_string(most_) +
                         " frequent itemsets. Raise min_support, which is a number of transactions "
                         "and not a share, or raise max_itemsets.");
    }
    for_each_entry(occurrences, [&](Index item, Occurrence longer) {
      if (slots_[item] && longer.begin < longer.end) children[slots_[item] - 1].push_back(longer);
    });
    for (Index item : seen) slots_[item] = 0;
    for (Index i = 0; i < children.size(); ++i)
      extend(first + i + 1, length + 1, std::exchange(children[i], {}));
  }

  Itemsets found;

 private:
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
  Miner miner(std::move(entries), item_count, min_support, max_itemsets, context);
  miner.extend(0, 0, everywhere);
  return std::move(miner.found);
}

}  // namespace outskirts::uncertain
