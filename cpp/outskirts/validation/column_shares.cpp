#include "outskirts/validation/column_shares.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/sorted_columns.hpp"

namespace outskirts::validation {
namespace {

constexpr std::size_t kTrainingRows = 1024, kNewRows = 8192;
constexpr double kQuantiles[] = {0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98, 1};
constexpr double kCommonShare = 0.01;  // of a category that has a range of its own
// A smaller shift is a trifle: a normal column moves this much at a quarter of a deviation.
constexpr double kLeastSize = 0.2;
// That any column of a table which has not moved is named.
constexpr double kChanceOfError = 0.01;
constexpr double kInfinity = INFINITY;

using Range = std::pair<double, double>;

// A column's cells in a sample of the rows.
struct Cells {
  double share_in(const Range& range) const {
    if (std::isnan(range.first)) return 1 - sorted.size() / count;
    return (std::ranges::lower_bound(sorted, range.second) -
            std::ranges::upper_bound(sorted, range.first)) /
           count;
  }

  ValueSpan sorted;  // without the blanks
  double count;
};

std::vector<Range> ranges_of(const Cells& cells, bool is_category) {
  std::vector<Range> ranges{{NAN, NAN}, {-kInfinity, kInfinity}};
  const ValueSpan sorted = cells.sorted;
  if (sorted.empty()) return ranges;
  if (!is_category) {
    for (const double share : kQuantiles) {
      const double cut = sorted[std::lround(share * (sorted.size() - 1))];
      if (cut != ranges.back().first)
        ranges.insert(ranges.end(), {{-kInfinity, cut}, {cut, kInfinity}});
    }
    return ranges;
  }
  // Categories have no order, but new ones lie beyond either end.
  ranges.insert(ranges.end(), {{-kInfinity, sorted.front()}, {sorted.back(), kInfinity}});
  for (auto first = sorted.begin(); first != sorted.end();) {
    const auto end = std::upper_bound(first, sorted.end(), *first);
    if (end - first >= kCommonShare * cells.count || sorted.back() - sorted[0] < 1 / kCommonShare) {
      ranges.emplace_back(std::nextafter(*first, -kInfinity), std::nextafter(*first, kInfinity));
    }
    first = end;
  }
  return ranges;
}

// With Anscombe's correction for small counts.
double angle_of(double share, double rows) {
  return 2 * std::asin(std::sqrt((share * rows + 0.375) / (rows + 0.75)));
}

}  // namespace

ColumnShares::ColumnShares(RowsView rows, IndexSpan categorical, IndexSpan skipped,
                           Context& context) {
  require_rows(rows, 1);
  const std::vector<bool> is_category = column_mask(categorical, rows.columns);
  const std::vector<bool> is_skipped = column_mask(skipped, rows.columns);
  const Indices sample = Random(0).sample(rows.rows, kTrainingRows);
  rows_ = sample.size();
  std::vector<std::vector<Range>> ranges(rows.columns);
  std::vector<Values> shares(rows.columns);
  for_each_sorted_column(rows, sample, context, [&](std::size_t c, ValueSpan sorted) {
    if (is_skipped[c]) return;
    const Cells cells{sorted, rows_};
    ranges[c] = ranges_of(cells, is_category[c]);
    for (const Range& range : ranges[c]) shares[c].push_back(cells.share_in(range));
  });
  for (Index c = 0; c < rows.columns; ++c) {
    for (std::size_t i = 0; i < ranges[c].size(); ++i) {
      columns_.push_back(c);
      lows_.push_back(ranges[c][i].first);
      highs_.push_back(ranges[c][i].second);
      shares_.push_back(shares[c][i]);
    }
  }
}

void ColumnShares::restore() const {
  require(lows_.size() == columns_.size() && highs_.size() == columns_.size() &&
              shares_.size() == columns_.size() && std::ranges::is_sorted(columns_),
          "The columns' shares disagree in size.");
}

std::vector<Shift> ColumnShares::shifts(RowsView rows, Context& context) const {
  require_rows(rows, 1);
  require_rows_exist(columns_, rows.columns);
  const Indices sample = Random(0).sample(rows.rows, kNewRows);
  const double error = std::sqrt(1 / rows_ + 1.0 / sample.size());
  const double least =
      std::max(kLeastSize, error * std::sqrt(2 * std::log(1 + columns_.size() / kChanceOfError)));
  Values shares_now(columns_.size());
  for_each_sorted_column(rows, sample, context, [&](std::size_t c, ValueSpan sorted) {
    const Cells cells{sorted, static_cast<double>(sample.size())};
    const auto [first, end] = std::ranges::equal_range(columns_, c);
    for (std::ptrdiff_t i = first - columns_.begin(); i < end - columns_.begin(); ++i) {
      shares_now[i] = cells.share_in({lows_[i], highs_[i]});
    }
  });
  std::vector<Shift> found;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const double now = shares_now[i];
    const double size = angle_of(now, sample.size()) - angle_of(shares_[i], rows_);
    if (!(size > least)) continue;
    const Shift shift{columns_[i], lows_[i], highs_[i], shares_[i], now, size};
    if (found.empty() || found.back().column != shift.column) found.push_back(shift);
    if (size > found.back().size) found.back() = shift;
  }
  std::ranges::stable_sort(found, {}, [](const Shift& shift) { return -shift.size; });
  return found;
}

}  // namespace outskirts::validation
