#include "outskirts/base/statistics.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "outskirts/base/selection.hpp"

namespace outskirts {
namespace {

constexpr std::size_t kFewestForRadixSort = 96;
constexpr std::uint64_t kUpperHalf = ~std::uint64_t{0} << 32;

// An integer that sorts as the number does.
std::uint64_t sort_key(double value) {
  if (std::isnan(value)) return ~std::uint64_t{0};
  const auto bits = std::bit_cast<std::uint64_t>(value + 0.0);
  return bits >> 63 ? ~bits : bits | std::uint64_t{1} << 63;
}

// The lower halves ascend already. A radix sort: comparison sorts spend most of their time on
// mispredicted branches.
void sort_by_upper_halves(std::span<std::uint64_t> items, std::span<std::uint64_t> spare) {
  if (std::ranges::is_sorted(items)) return;
  if (items.size() < kFewestForRadixSort) return std::sort(items.begin(), items.end());
  const auto digit = [](std::uint64_t item, int place) { return (item >> (32 + 8 * place)) & 255; };
  std::array<Index, 256> starts[4] = {};
  for (std::uint64_t item : items) {
    for (int place = 0; place < 4; ++place) ++starts[place][digit(item, place)];
  }
  spare = spare.first(items.size());
  for (int place = 0; place < 4; ++place, std::swap(items, spare)) {
    Pacer().passed(items.size());
    std::exclusive_scan(starts[place].begin(), starts[place].end(), starts[place].begin(),
                        Index{0});
    for (std::uint64_t item : items) spare[starts[place][digit(item, place)]++] = item;
  }
}

}  // namespace

double sum(ValueSpan values) { return std::accumulate(values.begin(), values.end(), 0.0); }

double mean(ValueSpan values) { return values.empty() ? 0 : sum(values) / values.size(); }

double deviation(ValueSpan values) {
  const double centre = mean(values);
  double squares = 0;
  for (double value : values) squares += square(value - centre);
  return values.empty() ? 0 : std::sqrt(squares / values.size());
}

double quantile(Values values, double share) {
  if (values.empty()) return 0;
  Pacer().passed(values.size());
  const double position = share * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(position);
  nth_lowest(values, below - values.begin());
  const double fraction = position - std::floor(position);
  if (fraction == 0) return *below;
  return *below + fraction * (*std::min_element(below + 1, values.end()) - *below);
}

Values gaps_from(double centre, Values values) {
  std::erase(values, centre);
  for (double& value : values) value = std::abs(value - centre);
  return values;
}

Values without_nan(Values values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  return values;
}

double towards_tails(double share) { return (1 - std::cos(std::numbers::pi * share)) / 2; }

Indices ascending_order(ValueSpan values) {
  std::vector<std::uint64_t> items(values.size()), spare(values.size());
  for (Index i = 0; i < values.size(); ++i) items[i] = (sort_key(values[i]) & kUpperHalf) | i;
  sort_by_upper_halves(items, spare);
  // Few values are so close that the lower halves of their keys must decide.
  Pacer pacer;
  for (std::size_t begin = 0, end = 0; begin < items.size(); begin = end) {
    for (++end; end < items.size() && (items[end] ^ items[begin]) >> 32 == 0;) ++end;
    pacer.passed(end - begin);
    if (end - begin == 1) continue;
    const std::span<std::uint64_t> close = std::span(items).subspan(begin, end - begin);
    for (std::uint64_t& item : close) item = sort_key(values[Index(item)]) << 32 | Index(item);
    sort_by_upper_halves(close, spare);
  }
  return {items.begin(), items.end()};
}

Values rank_shares(ValueSpan values) {
  const Indices order = ascending_order(values);
  Values shares(values.size());
  for (std::size_t begin = 0, end = 0; begin < order.size(); begin = end) {
    for (end = begin + 1; end < order.size() && values[order[end]] == values[order[begin]];) ++end;
    for (std::size_t i = begin; i < end; ++i) {
      shares[order[i]] = static_cast<double>(begin + end + 1) / 2 / order.size();
    }
  }
  return shares;
}

Values rank_shares(ValueSpan values, ValueSpan weights) {
  const Indices order = ascending_order(values);
  const double total = sum(weights);
  Values shares(values.size());
  double below = 0;
  for (std::size_t begin = 0, end = 0; begin < order.size(); begin = end) {
    double tied = weights[order[end++]];
    while (end < order.size() && values[order[end]] == values[order[begin]]) {
      tied += weights[order[end++]];
    }
    for (std::size_t i = begin; i < end; ++i) shares[order[i]] = (below + tied / 2) / total;
    below += tied;
  }
  return shares;
}

Values column_values(RowsView rows, std::size_t column, IndexSpan picks) {
  Values values(picks.size());
  for (std::size_t i = 0; i < picks.size(); ++i) values[i] = rows[picks[i]][column];
  Pacer().passed(values.size());
  return values;
}

Values rough_medians(RowsView rows) {
  const Indices sample = spread_indices(rows.rows, kRoughMedianRows);
  Values medians(rows.columns);
  for (std::size_t column = 0; column < rows.columns; ++column) {
    medians[column] = quantile(column_values(rows, column, sample), 0.5);
  }
  return medians;
}

}  // namespace outskirts
