#include "outskirts/uncertain/subspace_search.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::uncertain {
namespace {

constexpr std::size_t kBins = 4;
// Past this many extensions of one level, a random share of them is judged.
constexpr std::size_t kMostCandidates = 500'000;

class Dependence {
 public:
  Dependence(RowsView sample, Context& context) : bins_(sample.columns), terms_(sample.rows + 1) {
    for (std::size_t count = 1; count <= sample.rows; ++count)
      terms_[count] = count * std::log(static_cast<double>(sample.rows) / count);
    const Indices all = all_indices(sample.rows);
    for (Index c = 0; c < sample.columns; ++c) {
      context.poll();
      for (double share : rank_shares(column_values(sample, c, all)))
        bins_[c].push_back(std::min<std::size_t>(share * kBins, kBins - 1));
      entropies_.push_back(entropy({c}));
    }
  }

  double of(const Indices& columns) const {
    return sum(gather(entropies_, columns)) - entropy(columns);
  }

 private:
  double entropy(const Indices& columns) const {
    std::vector<std::uint16_t> cells(terms_.size() - 1);
    std::size_t cell_count = 1;
    for (Index c : columns) {
      for (std::size_t row = 0; row < cells.size(); ++row)
        cells[row] = cells[row] * kBins + bins_[c][row];
      cell_count *= kBins;
    }
    Indices counts(cell_count);
    for (auto cell : cells) ++counts[cell];
    return sum(gather(terms_, counts));
  }

  std::vector<std::vector<std::uint16_t>> bins_;
  Values terms_, entropies_;
};

std::vector<Indices> extensions(const std::vector<Indices>& level, IndexSpan columns,
                                Context& context) {
  std::vector<Indices> found;
  Random random(0);
  const std::size_t all = level.size() * columns.size();
  for (std::size_t i = 0; i < std::min(all, kMostCandidates); ++i) {
    if (i % 4096 == 0) context.poll();
    const bool drawn = all > kMostCandidates;
    Indices wider = level[drawn ? random.below(level.size()) : i / columns.size()];
    const Index added = columns[drawn ? random.below(columns.size()) : i % columns.size()];
    if (std::ranges::binary_search(wider, added)) continue;
    wider.insert(std::ranges::lower_bound(wider, added), added);
    found.push_back(std::move(wider));
  }
  std::sort(found.begin(), found.end());
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

}  // namespace

std::vector<Indices> choose_subspaces(RowsView sample, IndexSpan extensible,
                                      std::size_t max_dimensions, std::size_t most,
                                      Context& context) {
  std::vector<Indices> chosen, level;
  for (Index c = 0; c < sample.columns; ++c) chosen.push_back({c});
  for (Index c : extensible) level.push_back({c});
  const Dependence dependence(sample, context);
  for (std::size_t size = 2; size <= max_dimensions; ++size) {
    level = extensions(level, extensible, context);
    if (level.size() > most) {
      Values independence(level.size());
      parallel_for(level.size(), block_for(sample.rows), context,
                   [&](std::size_t begin, std::size_t end) {
                     for (std::size_t i = begin; i < end; ++i)
                       independence[i] = -dependence.of(level[i]);
                   });
      level = gather(level, IndexSpan(ascending_order(independence)).first(most));
    }
    chosen.insert(chosen.end(), level.begin(), level.end());
  }
  return chosen;
}

}  // namespace outskirts::uncertain
