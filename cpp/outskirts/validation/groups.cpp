#include "outskirts/validation/groups.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/distinct_rows.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/search.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::validation {
namespace {

constexpr Index kNone = ~Index{0};
// The columns' frequencies come from this many rows.
constexpr std::size_t kSampleRows = 16'384;
// Chance explains equal rows if independent columns would give this share of them. Real columns
// depend on one another, so they coincide more often than that.
constexpr double kExplainedShare = 0.05;
constexpr double kFewCopies = 0.03;  // of the rows

// For each pick, the log of the chance that a row equals it, if the columns are independent.
Values log_chances(RowsView rows, IndexSpan picks, Context& context) {
  // Sums of such multiples are exact, and so the same in any order of the columns.
  constexpr double kStep = 0x1p-10;
  const Indices sample = spread_indices(rows.rows, kSampleRows);
  const auto log_share = [&](double count) {
    return kStep * std::round(std::log(count / sample.size()) / kStep);
  };
  Values chances(picks.size());
  for (std::size_t c = 0; c < rows.columns; ++c) {
    Values cells = column_values(rows, c, sample);
    std::ranges::transform(cells, cells.begin(), nan_last);
    Values kinds, logs;
    cells = gather(cells, ascending_order(cells));
    for (auto first = cells.begin(), end = first; first != cells.end(); first = end) {
      end = std::find_if(first, cells.end(), [&](double cell) { return cell != *first; });
      kinds.push_back(*first);
      logs.push_back(log_share(end - first));
    }
    const double unseen = log_share(1);
    parallel_for(picks.size(), block_for(20), context, [&](std::size_t begin, std::size_t end) {
      Values own = column_values(rows, c, picks.subspan(begin, end - begin));
      std::ranges::transform(own, own.begin(), nan_last);
      for_each_place(
          kinds, own.size(), [&](double kind, std::size_t i) { return kind < own[i]; },
          [&](std::size_t i, std::size_t at) {
            chances[begin + i] += at < kinds.size() && kinds[at] == own[i] ? logs[at] : unseen;
          });
    });
  }
  return chances;
}

}  // namespace

Groups numbered_groups(IndexSpan names) {
  Indices numbers(names.empty() ? 0 : std::size_t{std::ranges::max(names)} + 1, kNone);
  Groups groups(names.size());
  Index count = 0;
  Pacer pacer;
  for (std::size_t row = 0; row < names.size(); ++row, pacer.passed()) {
    Index& number = numbers[names[row]];
    if (number == kNone) number = count++;
    groups[row] = number;
  }
  return groups;
}

std::size_t group_count(const Groups& groups) {
  return groups.empty() ? 0 : std::size_t{std::ranges::max(groups)} + 1;
}

Groups groups_of_copies(RowsView rows, Context& context) {
  DistinctRows distinct = distinct_rows(rows, context);
  if (distinct.first_rows.size() == rows.rows) return std::move(distinct.location_of);
  Indices counts(distinct.first_rows.size());
  for (Index location : distinct.location_of) ++counts[location];
  const Indices repeated = indices_where(counts.size(), [&](Index location) {
    return counts[location] > 1 && square(counts[location]) <= rows.rows;
  });
  // A few rows lose nothing by being held out together, so they are not worth the test.
  const bool are_few = rows.rows - counts.size() <= kFewCopies * rows.rows;
  const Values chances =
      are_few ? Values() : log_chances(rows, gather(distinct.first_rows, repeated), context);
  std::vector<bool> is_copied(counts.size());
  for (std::size_t i = 0; i < repeated.size(); ++i) {
    is_copied[repeated[i]] =
        are_few || rows.rows * std::exp(chances[i]) < kExplainedShare * counts[repeated[i]];
  }
  Indices names = std::move(distinct.location_of);
  for (Index row = 0; row < rows.rows; ++row) {
    names[row] = is_copied[names[row]] ? distinct.first_rows[names[row]] : row;
  }
  return numbered_groups(names);
}

void level_equal_rows(RowsView rows, IndexSpan unflagged, const Groups& groups, const Scorer& model,
                      Values& held_out, Context& context) {
  constexpr Index kMany = 8;
  const DistinctRows distinct = distinct_rows(rows, context);
  const std::size_t locations = distinct.first_rows.size();
  if (locations == rows.rows) return;
  std::vector<bool> is_unflagged(rows.rows), spans_groups(locations);
  Indices counts(locations);
  for (Index row : unflagged) {
    is_unflagged[row] = true;
    ++counts[distinct.location_of[row]];
  }
  held_out = means_of_equal_rows(distinct, is_unflagged, held_out);
  for (std::size_t row = 0; row < rows.rows; ++row) {
    const Index location = distinct.location_of[row];
    if (groups[row] != groups[distinct.first_rows[location]]) spans_groups[location] = true;
  }
  const auto is_crowded = [&](Index location) {
    return spans_groups[location] && counts[location] >= kMany;
  };
  const Indices crowded = indices_where(locations, is_crowded);
  const Values scores = model.score(gather(rows, gather(distinct.first_rows, crowded)), context);
  for (Index row : unflagged) {
    const Index location = distinct.location_of[row];
    if (!is_crowded(location)) continue;
    held_out[row] = scores[std::ranges::lower_bound(crowded, location) - crowded.begin()];
  }
}

Companions::Companions(const Groups& groups) : next_(all_indices(groups.size())) {
  Indices firsts(group_count(groups), kNone);
  for (Index row = 0; row < groups.size(); ++row) {
    Index& first = firsts[groups[row]];
    if (first == kNone) first = row;
    std::swap(next_[first], next_[row]);
  }
}

// Each stretch of a ring between two picks is walked once.
Indices Companions::of(IndexSpan picks) const {
  Indices found;
  for (Index pick : picks) {
    for (Index row = next_[pick]; !std::ranges::binary_search(picks, row); row = next_[row]) {
      found.push_back(row);
    }
  }
  return found;
}

}  // namespace outskirts::validation
