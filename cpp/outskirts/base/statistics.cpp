#include "outskirts/base/statistics.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

namespace outskirts {
namespace {

constexpr std::size_t kFewestForRadixSort = 64;

// An integer that sorts as the number does.
std::uint64_t sort_key(double value) {
  if (std::isnan(value)) return ~std::uint64_t{0};
  const auto bits = std::bit_cast<std::uint64_t>(value + 0.0);
  return bits >> 63 ? ~bits : bits | std::uint64_t{1} << 63;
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
  std::nth_element(values.begin(), below, values.end());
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

// A radix sort: comparison sorts spend most of their time on mispredicted branches.
Indices ascending_order(ValueSpan values) {
  std::vector<std::uint64_t> keys(values.size()), next_keys(values.size());
  std::transform(values.begin(), values.end(), keys.begin(), sort_key);
  Indices order = all_indices(values.size()), next_order(values.size());
  if (values.size() < kFewestForRadixSort) {
    std::ranges::sort(order, {}, [&](Index i) { return std::pair(keys[i], i); });
    return order;
  }
  Pacer pacer;
  for (int shift = 0; shift < 64; shift += 8) {
    std::array<std::size_t, 257> starts{};
    for (std::uint64_t key : keys) ++starts[((key >> shift) & 255) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    pacer.passed(keys.size());
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const std::size_t place = starts[(keys[i] >> shift) & 255]++;
      next_keys[place] = keys[i];
      next_order[place] = order[i];
    }
    keys.swap(next_keys);
    order.swap(next_order);
  }
  return order;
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
  const Indices sample = spread_indices(rows.rows, 101);
  Values medians(rows.columns);
  for (std::size_t column = 0; column < rows.columns; ++column) {
    medians[column] = quantile(column_values(rows, column, sample), 0.5);
  }
  return medians;
}

}  // namespace outskirts
