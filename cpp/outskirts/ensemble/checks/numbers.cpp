#include "outskirts/ensemble/checks/numbers.hpp"

#include <algorithm>

#include "outskirts/base/statistics.hpp"

namespace outskirts::ensemble {
namespace {

// A deviation that wild values cannot inflate, and that is 0 only for equal values.
double robust_spread(const Values& values) {
  return kDeviationsPerMedianGap * quantile(gaps_from(quantile(values, 0.5), values), 0.5);
}

}  // namespace

Numbers::Numbers(const Matrix& cells, IndexSpan given) {
  const Indices rows = all_indices(cells.rows);
  Indices kept;
  for (Index c = 0; c < cells.columns; ++c) {
    const Values filled = without_nan(column_values(cells, c, rows));
    if (filled.empty()) continue;
    const auto [low, high] = std::ranges::minmax(filled);
    const auto is_between = [&](double cell) { return low < cell && cell < high; };
    const double spread = robust_spread(filled);
    if (std::ranges::none_of(filled, is_between) || !(spread > 1 / kMaxMagnitude)) continue;
    kept.push_back(c);
    columns.push_back(given[c]);
    centres.push_back(quantile(filled, 0.5));
    spreads.push_back(spread);
  }
  standard = Matrix(cells.rows, kept.size());
  for (Index row : rows) {
    for (std::size_t i = 0; i < kept.size(); ++i) {
      standard[row][i] = std::clamp((cells[row][kept[i]] - centres[i]) / spreads[i], -1e30, 1e30);
    }
  }
}

}  // namespace outskirts::ensemble
