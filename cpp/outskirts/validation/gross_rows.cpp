#include "outskirts/validation/gross_rows.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/linear_algebra.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/selection.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::validation {
namespace {

constexpr std::size_t kSampleRows = 1024;
// A fifth, and a little for a sample's luck. More rows than that are a part of what is normal.
constexpr double kMostGrossShare = 0.21;
// This many cleared rows past a fence show that their like is normal.
constexpr std::size_t kVouchers = 3;
constexpr std::size_t kFewestInBulk = 8;
// A gap is sought above this share of the sample.
constexpr double kBulkShare = 0.75;
// A gross cell lies at least this many of the bulk's deviations out, and this many times as far as
// the table's long tails reach in any column.
constexpr double kLeastDeviations = 7, kLongTails = 2;
constexpr double kNormalTail = 3.5, kGroupFactor = 200, kSureDeviations = 20;
// What is added to a gap's factor before a lone row: after a short tail, and at most.
constexpr double kLoneRow = 0.5, kLongestTail = 6;
// The log odds of a lognormal bulk, which has lost its tail to the gap, and the most chance left.
constexpr double kLognormalOdds = 1, kMostChance = 0.005;
// Such columns often have a second mode. A group counts as nearer by its share of this many
// deviations of the logarithms.
constexpr double kModeDeviations = 15;
// One or two wild cells make no long tail.
constexpr std::size_t kTailCells = 3;
// A column of fewer distinct values holds states, and not quantities.
constexpr std::size_t kFewestValues = 4;
// Later rows are gross from this multiple of the bulk's reach, or of its deviations.
constexpr double kFenceReaches = 1.5, kFenceDeviations = 6;
// Distances between whole rows take this many columns at most, and this many rows for each.
constexpr std::size_t kMostColumns = 48, kRowsPerColumn = 10, kConcentrations = 2;
constexpr double kValleyShare = 0.5, kFewestPastValley = 8;
// A relation is broken only by more than about 3% of its columns' deviations.
constexpr double kRidge = 1e-3;

struct Spread {
  double deviation = 0;  // the root mean square of the bulk's distances
  double reach = 0;      // the largest of them
  double tail = 0;       // a few below that, in deviations
  double gross = 0;      // the least distance past the gap, or 0 if there is no gap
  double share = 0;      // of the distances that lie past it

  double fence() const {
    return std::min(std::max(kFenceReaches * reach, kFenceDeviations * deviation),
                    (reach + gross) / 2);
  }
};

// Distances of 0 are left out: a column that is mostly one value is judged by its other cells. A
// gap must multiply the distance by `jump`, and by more before a very few rows, the longer the
// bulk's own tail is.
Spread spread_of(Values distances, double jump) {
  const std::size_t all = distances.size();
  std::erase(distances, 0.0);
  const std::size_t count = distances.size();
  if (count < kFewestInBulk) return {};
  // About how far the farthest of so many would lie, if they were normal.
  const double normal_reach = 1.85 * std::sqrt(std::log(count)) * quantile(distances, 0.5);
  const std::size_t most = std::min<std::size_t>((1 - kBulkShare) * all, count / 3);
  const std::size_t least = count - std::min(most, count - kFewestInBulk);
  nth_lowest(distances, least - kTailCells);
  std::sort(distances.begin() + least - kTailCells, distances.end());
  const auto is_gap = [&](std::size_t bulk) {
    const double length = std::max(distances[bulk - 1] / normal_reach - 1, 0.0);
    const double more = std::min(kLoneRow + 3 * square(length), kLongestTail) / (count - bulk);
    return distances[bulk] >= (jump + more) * distances[bulk - 1];
  };
  std::size_t bulk = least;
  while (bulk < count && !is_gap(bulk)) ++bulk;
  const double deviation = std::sqrt(dot(distances.data(), distances.data(), bulk) / bulk);
  return {deviation, distances[bulk - 1], distances[bulk - kTailCells] / deviation,
          bulk < count ? distances[bulk] : 0, 1.0 * (count - bulk) / all};
}

struct Column {
  double median = 0;
  Spread spread = {};          // all 0 for a column of states
  bool is_continuous = false;  // and fit for an ellipsoid
};

// Amounts and durations are often lognormal, and a few of them then leave wide gaps by chance. This
// is about the chance that the bulk is of that kind, and that as many cells lie past its gap.
double chance_if_lognormal(const Values& cells, double median, const Spread& spread) {
  if (!(median > 0) || std::ranges::min(cells) < 0) return 0;
  Values bulk, logs, log_gaps;
  double gross = 0;
  for (double cell : cells) {
    if (cell == 0) continue;
    const double log = std::log(cell) - std::log(median);
    if (log != 0) log_gaps.push_back(std::abs(log));
    if (std::abs(cell - median) > spread.reach) {
      ++gross;
    } else {
      bulk.push_back(cell / median);
      logs.push_back(log);
    }
  }
  if (gross == 0 || !(deviation(logs) > 0)) return 0;
  const double log_odds = bulk.size() * std::log(deviation(bulk) / deviation(logs)) - sum(logs);
  const double log_spread =
      std::max(kDeviationsPerMedianGap * quantile(log_gaps, 0.5), deviation(logs));
  const double deviations = std::log1p(spread.gross / median) / log_spread;
  const double expected = cells.size() * normal_tail(deviations - kModeDeviations * spread.share);
  return logistic(log_odds + kLognormalOdds) *
         std::pow(std::min(expected / std::sqrt(gross), 1.0), gross);
}

Column column_of(Values cells) {
  if ((cells = without_nan(std::move(cells))).empty()) return {};
  Column column{quantile(cells, 0.5)};
  Values distances = cells, seen;
  for (double& distance : distances) distance = std::abs(distance - column.median);
  const std::size_t at_median = std::ranges::count(distances, 0.0);
  const Spread spread = spread_of(std::move(distances), 2);
  for (std::size_t i = 0; i < cells.size() && seen.size() < kFewestInBulk; ++i) {
    const bool is_in_bulk = std::abs(cells[i] - column.median) <= spread.reach;
    if (is_in_bulk && !std::ranges::count(seen, cells[i])) seen.push_back(cells[i]);
  }
  if (seen.size() < kFewestValues || !(spread.deviation > 1e-140)) return column;
  column.spread = spread;
  column.is_continuous = seen.size() == kFewestInBulk && 4 * at_median < cells.size();
  if (chance_if_lognormal(cells, column.median, spread) > kMostChance) {
    column.spread.gross = 0;
    column.is_continuous = false;
  }
  return column;
}

// Where a table's columns have a longer `tail` than normal ones, a large group may be one more of
// its ways, and must lie farther out.
double least_deviations(double tail, double share) {
  const double for_group =
      kLeastDeviations + kGroupFactor * share * std::max(tail - kNormalTail, 0.0);
  return std::max(std::min(for_group, kSureDeviations), kLongTails * tail);
}

Values distances_by(const Fence& fence, RowsView rows) {
  Values distances(rows.rows);
  for (std::size_t row = 0; row < rows.rows; ++row) distances[row] = fence.distance(rows[row]);
  return distances;
}

// A deviation in context has a scale of its own, and a fault that builds up leaves no gap in it. So
// it is enough that a stretch out to twice its start holds few cells, beside those past it.
std::optional<double> valley_in(Values cells) {
  const Values sizes = gaps_from(0, without_nan(std::move(cells)));
  const auto count_past = [&](double limit) {
    return std::ranges::count_if(sizes, [&](double size) { return size > limit; });
  };
  const double spread = std::max(kDeviationsPerMedianGap * quantile(sizes, 0.5), 1.0);
  for (double end = kLeastDeviations * spread; count_past(end) >= kFewestPastValley; end *= 1.25) {
    const double past = count_past(end);
    if (3 * past <= sizes.size() && count_past(end / 2) - past <= kValleyShare * past)
      return 0.75 * end;
  }
  return std::nullopt;
}

// The ellipsoid of the `rows`.
Fence fence_around(RowsView rows, const std::vector<Column>& columns, Context& context) {
  Moments moments = moments_of(rows, {}, context);
  for (std::size_t c = 0; c < rows.columns; ++c) {
    moments.covariance[c][c] += kRidge * square(columns[c].spread.deviation);
  }
  return {all_indices(rows.columns), std::move(moments.mean),
          inverse_cholesky(moments.covariance, context)};
}

// Each row's farthest place along the ellipsoid's own axes, in median gaps. A group that has
// stretched the ellipsoid still stands apart there.
Values outlyingness(const Fence& fence, RowsView rows) {
  Values farthest(rows.rows), along(rows.rows);
  for (std::size_t axis = 0; axis < rows.columns; ++axis) {
    for (std::size_t row = 0; row < rows.rows; ++row) along[row] = fence.along(axis, rows[row]);
    const double median = quantile(along, 0.5);
    for (double& place : along) place = std::abs(place - median);
    const double gap = std::max(quantile(along, 0.5), 1e-9);
    for (std::size_t row = 0; row < rows.rows; ++row) {
      farthest[row] = std::max(farthest[row], along[row] / gap);
    }
  }
  return farthest;
}

// Fits an ellipsoid to the nearest rows, again and again. `rows` have no blanks.
std::optional<Fence> fence_of_rows(RowsView rows, const std::vector<Column>& columns, double tail,
                                   Context& context) {
  Fence fence = fence_around(rows, columns, context);
  for (std::size_t step = 0; step < kConcentrations; ++step) {
    const Indices order =
        ascending_order(step == 0 ? outlyingness(fence, rows) : distances_by(fence, rows));
    fence = fence_around(gather(rows, IndexSpan(order).first(kBulkShare * rows.rows)), columns,
                         context);
  }
  const Spread spread = spread_of(distances_by(fence, rows), 3);
  // The distances' own deviation is that of all the axes, and a relation breaks along one.
  const double least = least_deviations(std::max(tail, spread.tail), spread.share) -
                       kLeastDeviations * (1 - 1 / std::sqrt(rows.columns));
  if (!(spread.gross > least * spread.deviation)) return std::nullopt;
  for (double& cell : fence.whitener.cells) cell /= kFenceReaches * spread.reach;
  return fence;
}

}  // namespace

double Fence::along(std::size_t axis, const double* row) const {
  double place = 0;
  for (std::size_t j = 0; j <= axis; ++j)
    place += whitener[axis][j] * (row[columns[j]] - centre[j]);
  return std::clamp(place, -kMaxMagnitude, kMaxMagnitude);
}

double Fence::distance(const double* row) const {
  double squares = 0;
  for (std::size_t axis = 0; axis < columns.size(); ++axis) squares += square(along(axis, row));
  return std::sqrt(squares);
}

void Fence::restore() const {
  require(centre.size() == columns.size() && whitener.rows == columns.size() &&
              whitener.columns == columns.size(),
          "A fence's sizes disagree.");
}

GrossRows::GrossRows(RowsView rows, IndexSpan counted, IndexSpan skipped, IndexSpan deviations,
                     IndexSpan cleared, Context& context) {
  require_rows_exist(counted, rows.rows);
  require_rows_exist(cleared, rows.rows);
  Indices sample = Random(0).sample(counted.size(), kSampleRows);
  for (Index& row : sample) row = counted[row];
  const std::vector<bool> is_skipped = column_mask(skipped, rows.columns);
  require_columns_exist(deviations, rows.columns);
  std::vector<Column> columns(rows.columns);
  parallel_for(rows.columns, block_for(20.0 * sample.size()), context,
               [&](std::size_t begin, std::size_t end) {
                 for (std::size_t c = begin; c < end; ++c) {
                   if (!is_skipped[c]) columns[c] = column_of(column_values(rows, c, sample));
                 }
               });
  const auto count_past = [&](std::span<const Fence> fences, IndexSpan picks) {
    Pacer pacer;
    return static_cast<std::size_t>(std::ranges::count_if(picks, [&](Index row) {
      pacer.passed(16 * fences.size());
      return std::ranges::any_of(fences,
                                 [&](auto& fence) { return fence.distance(rows[row]) > 1; });
    }));
  };
  const auto add = [&](Fence fence) {
    if (count_past({&fence, 1}, cleared) < kVouchers) fences_.push_back(std::move(fence));
  };

  double tail = 0;
  for (const Column& column : columns) tail = std::max(tail, column.spread.tail);
  for (Index c = 0; c < rows.columns; ++c) {
    const Spread& spread = columns[c].spread;
    if (spread.gross > least_deviations(tail, spread.share) * spread.deviation) {
      add({{c}, {columns[c].median}, Matrix(1, 1, 1 / spread.fence())});
    }
  }

  for (Index c : deviations) {
    context.poll();
    if (const auto fence = valley_in(column_values(rows, c, sample)))
      add({{c}, {0}, Matrix(1, 1, 1 / *fence)});
  }

  const Indices used =
      indices_where(rows.columns, [&](Index c) { return columns[c].is_continuous; });
  if (used.size() > 1 && used.size() <= kMostColumns) {
    Matrix plain(0, used.size());
    for (Index row : sample) {
      Values cells;
      for (Index c : used) cells.push_back(rows[row][c]);
      if (!std::isnan(sum(cells)) && !count_past(fences_, {&row, 1})) plain.append(cells.data());
    }
    if (plain.rows >= kRowsPerColumn * used.size()) {
      if (std::optional<Fence> fence = fence_of_rows(plain, gather(columns, used), tail, context)) {
        fence->columns = used;
        add(std::move(*fence));
      }
    }
  }
  if (!fences_.empty() && count_past(fences_, counted) > kMostGrossShare * counted.size()) {
    fences_.clear();
  }
}

Values GrossRows::distances(RowsView rows) const {
  Values farthest(rows.rows);
  Pacer pacer;
  for (const Fence& fence : fences_) {
    require_columns_exist(fence.columns, rows.columns);
    for (std::size_t row = 0; row < rows.rows; ++row, pacer.passed(fence.whitener.cells.size())) {
      if (const double found = fence.distance(rows[row]); found > 1) {
        farthest[row] = std::max(farthest[row], found);
      }
    }
  }
  return farthest;
}

}  // namespace outskirts::validation
