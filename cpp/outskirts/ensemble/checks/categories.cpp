#include "outskirts/ensemble/checks/categories.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::ensemble {
namespace {

// For each code that is not blank, the positions that hold it.
std::vector<Indices> positions_by_code(const Values& codes) {
  std::vector<Indices> found;
  for (Index i : ascending_order(codes)) {
    if (std::isnan(codes[i])) break;
    if (found.empty() || codes[i] != codes[found.back()[0]]) found.emplace_back();
    found.back().push_back(i);
  }
  return found;
}

// For each number, the log of how much nearer two cells of one category are than any two, on
// average. Logarithms let one tight category count beside wide ones.
Values closeness_within(const std::vector<Indices>& categories, const Matrix& standard,
                        double least_gap) {
  Values ratios(standard.columns), counts(standard.columns);
  Index other = 0;
  for (const Indices& rows : categories) {
    for (std::size_t i = 1; i < rows.size(); ++i) {
      // A stride that has nothing to do with the table's order.
      other = (other + 7919) % standard.rows;
      for (std::size_t c = 0; c < standard.columns; ++c) {
        const double cell = standard[rows[i]][c];
        const double ratio = (std::abs(cell - standard[rows[i / 2]][c]) + least_gap) /
                             (std::abs(cell - standard[other][c]) + least_gap);
        if (std::isnan(ratio)) continue;
        ratios[c] += std::log(ratio);
        ++counts[c];
      }
    }
  }
  for (std::size_t c = 0; c < ratios.size(); ++c) ratios[c] /= counts[c] + 1;
  return ratios;
}

WithinCategory measure(RowsView rows, Index category, Index column, double least_spread,
                       const CheckOptions& options) {
  WithinCategory found{category, column, {}, {}, {}};
  Values sizes;
  for (const Indices& picks :
       positions_by_code(column_values(rows, category, all_indices(rows.rows)))) {
    const Values cells = without_nan(column_values(rows, column, picks));
    if (cells.size() < options.category_rows) continue;
    found.codes.push_back(rows[picks[0]][category]);
    found.centres.push_back(quantile(cells, 0.5));
    Values gaps = cells;
    for (double& gap : gaps) gap = std::abs(gap - found.centres.back());
    found.spreads.push_back(kDeviationsPerMedianGap * quantile(gaps, 0.5));
    sizes.push_back(cells.size());
  }
  const double common = quantile(found.spreads, 0.5);
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    const double own = sizes[k] / (sizes[k] + options.category_rows);
    found.spreads[k] = std::max(std::lerp(common, found.spreads[k], own), least_spread);
  }
  return found;
}

}  // namespace

double WithinCategory::of(const double* row) const {
  const std::size_t k = std::ranges::lower_bound(codes, row[category]) - codes.begin();
  const bool is_known = k < codes.size() && codes[k] == row[category];
  return is_known ? (row[column] - centres[k]) / spreads[k] : NAN;
}

void WithinCategory::require_within(std::size_t count) const {
  require_columns_exist(Indices{category, column}, count);
  require(centres.size() == codes.size() && spreads.size() == codes.size(),
          "A category's ranges disagree in number.");
}

std::vector<WithinCategory> find_category_ranges(RowsView rows, IndexSpan categorical,
                                                 IndexSpan searched, const Numbers& numbers,
                                                 const CheckOptions& options, Context& context) {
  const std::size_t count = numbers.columns.size();
  const double least_spread = options.least_margin / options.most_deviations;
  Matrix closeness(categorical.size(), count);
  parallel_for(count > 0 ? categorical.size() : 0, 1, context, [&](std::size_t k, std::size_t) {
    const auto categories = positions_by_code(column_values(rows, categorical[k], searched));
    std::ranges::copy(closeness_within(categories, numbers.standard, least_spread), closeness[k]);
  });
  Indices pairs = ascending_order(closeness.cells);
  std::erase_if(pairs,
                [&](Index i) { return !(closeness.cells[i] < std::log(options.least_narrowing)); });
  std::vector<WithinCategory> found(std::min(pairs.size(), options.most_pairs));
  parallel_for(found.size(), 1, context, [&](std::size_t i, std::size_t) {
    const std::size_t c = pairs[i] % count;
    found[i] = measure(rows, categorical[pairs[i] / count], numbers.columns[c],
                       least_spread * numbers.spreads[c], options);
  });
  return found;
}

}  // namespace outskirts::ensemble
