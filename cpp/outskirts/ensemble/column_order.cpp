#include "outskirts/ensemble/column_order.hpp"

#include <algorithm>

#include "outskirts/base/statistics.hpp"

namespace outskirts::ensemble {
namespace {

// The ranks of this many rows tell nearly all columns apart, whatever their units.
constexpr std::size_t kRankedRows = 64;

}  // namespace

ColumnOrder::ColumnOrder(RowsView sample, IndexSpan categorical, Indices chosen)
    : columns_(sample.columns), sources_(std::move(chosen)) {
  const std::vector<bool> is_category = column_mask(categorical, sample.columns);
  const Indices ranked = spread_indices(sample.rows, kRankedRows);
  std::vector<Values> keys(sample.columns);
  for (Index c : sources_) {
    Values cells = column_values(sample, c, ranked);
    std::ranges::transform(cells, cells.begin(), nan_last);
    keys[c] = rank_shares(cells);
    keys[c].push_back(is_category[c]);
  }
  Pacer pacer;
  std::ranges::sort(sources_, [&](Index a, Index b) {
    if (keys[a] != keys[b]) return keys[a] < keys[b];
    for (std::size_t row = 0; row < sample.rows; ++row, pacer.passed()) {
      const double first = nan_last(sample[row][a]), second = nan_last(sample[row][b]);
      if (first != second) return first < second;
    }
    return a < b;
  });
}

Indices ColumnOrder::places_of(IndexSpan chosen) const {
  const std::vector<bool> is_chosen = column_mask(chosen, columns());
  return indices_where(sources_.size(), [&](Index place) { return is_chosen[sources_[place]]; });
}

Matrix ColumnOrder::arranged(RowsView rows) const {
  require_columns(rows, columns());
  return gather_columns(rows, sources_);
}

}  // namespace outskirts::ensemble
