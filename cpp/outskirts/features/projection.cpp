#include "outskirts/features/projection.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "outskirts/base/linear_algebra.hpp"
#include "outskirts/base/spectrum.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::features {
namespace {

constexpr std::size_t kMostColumns = 40, kMostCategories = 12;

// The positions of the `most` largest values.
Indices largest(Values values, std::size_t most) {
  for (double& value : values) value = -value;
  Indices order = ascending_order(values);
  order.resize(std::min(order.size(), most));
  return order;
}

std::vector<Values> indicators_of(const Values& codes) {
  std::map<double, Indices> rows_by_code;
  for (Index row = 0; row < codes.size(); ++row) {
    rows_by_code[std::isnan(codes[row]) ? -kMaxMagnitude : codes[row]].push_back(row);
  }
  std::vector<const Indices*> groups;
  Values sizes;
  for (const auto& [code, rows] : rows_by_code) sizes.push_back(groups.emplace_back(&rows)->size());
  std::vector<Values> indicators;
  for (Index group : largest(sizes, kMostCategories)) {
    indicators.emplace_back(codes.size());
    for (Index row : *groups[group]) indicators.back()[row] = 1;
  }
  return indicators;
}

// Centred and bent, so that one wild cell cannot squash the other rows into a dot, and then spread
// about as widely as a category is.
Values compressed(Values cells) {
  constexpr double kFarthest = 4, kSpread = 0.7;
  const Values filled = without_nan(cells);
  const double middle = quantile(filled, 0.5);
  double scale = (quantile(filled, 0.9) - quantile(filled, 0.1)) / 2.5;
  if (scale == 0) scale = quantile(gaps_from(middle, filled), 1) / 3;
  for (double& cell : cells) {
    const bool is_blank = std::isnan(cell) || scale == 0;
    cell = is_blank ? 0 : std::clamp(std::asinh((cell - middle) / scale), -kFarthest, kFarthest);
  }
  const double factor = kSpread / std::max(deviation(cells), 0.5);
  for (double& cell : cells) cell *= factor;
  return cells;
}

}  // namespace

Matrix project(RowsView rows, IndexSpan categorical, ValueSpan relevances, IndexSpan alarms,
               Context& context) {
  require_rows(rows, 1);
  require_finite(rows, Missing::kAllow);
  require_columns(rows, relevances.size());
  require_rows_exist(alarms, rows.rows);
  const std::vector<bool> is_category = column_mask(categorical, rows.columns);
  std::vector<Values> axes(2, Values(rows.rows));  // so that one column still gives two coordinates
  for (Index column : largest({relevances.begin(), relevances.end()}, kMostColumns)) {
    const Values cells = column_values(rows, column, all_indices(rows.rows));
    for (Values& axis :
         is_category[column] ? indicators_of(cells) : std::vector(1, compressed(cells))) {
      for (double& cell : axis) cell *= std::pow(relevances[column], 0.25);
      axes.push_back(std::move(axis));
    }
  }
  Matrix spread(rows.rows, axes.size()), points(rows.rows, 2);
  for (std::size_t i = 0; i < spread.cells.size(); ++i)
    spread.cells[i] = axes[i % axes.size()][i / axes.size()];
  Values weights(rows.rows, 1.0 / std::max<std::size_t>(rows.rows - alarms.size(), 1));
  for (Index row : alarms) weights[row] = 1.0 / alarms.size();
  const Matrix directions =
      symmetric_eigen(moments_of(spread, weights, context).covariance, context).vectors;
  for (std::size_t i = 0; i < points.cells.size(); ++i)
    points.cells[i] = dot(spread[i / 2], directions[i % 2], axes.size());
  return points;
}

}  // namespace outskirts::features
