#include "outskirts/tables/advice.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::tables {
namespace {

constexpr std::size_t kSampleRows = 200'000;
constexpr std::size_t kFewestFlags = 10;
// A column with more values than the first is cut into ranges, at most as many as the second.
constexpr std::size_t kFewValues = 20, kMostRanges = 100;
// A group is pure with so many rows, of which this share are flagged.
constexpr double kFewestInGroup = 5, kPureShare = 0.9;
// A column is telling if its pure groups hold this share of the flags, and the rest this few.
constexpr double kCaughtShare = 0.75, kCleanShare = 0.02;
constexpr double kRareMarkShare = 0.05;

struct Group {
  double rows = 0, flags = 0;
};

// Rows of one value, or of one range of values. The blanks are a group of their own.
std::vector<Group> groups_of(const Values& cells, const std::vector<bool>& flagged,
                             bool is_category) {
  const Indices order = ascending_order(cells);
  const auto changes = [&](std::size_t i) {
    return i == 0 || (cells[order[i]] != cells[order[i - 1]] && !std::isnan(cells[order[i - 1]]));
  };
  const bool by_value = is_category || indices_where(order.size(), changes).size() <= kFewValues;
  const std::size_t range_rows =
      cells.size() / std::clamp<std::size_t>(cells.size() / 10, 2, kMostRanges);
  std::vector<Group> groups;
  for (std::size_t i = 0; i < order.size(); ++i) {
    const bool may_open =
        i == 0 || by_value || std::isnan(cells[order[i]]) || groups.back().rows >= range_rows;
    if (changes(i) && may_open) groups.emplace_back();
    ++groups.back().rows;
    groups.back().flags += flagged[order[i]];
  }
  return groups;
}

bool gives_away(const std::vector<Group>& groups) {
  Group pure, rest;
  for (const Group& group : groups) {
    Group& side =
        group.rows >= kFewestInGroup && group.flags >= kPureShare * group.rows ? pure : rest;
    side = {side.rows + group.rows, side.flags + group.flags};
  }
  const double flags = pure.flags + rest.flags, flag_share = flags / (pure.rows + rest.rows);
  if (flag_share > 0.8 || pure.flags < kFewestFlags) return false;
  if (groups.size() == 2 && flag_share < 0.25) return true;  // a mark that means "flagged"
  return pure.flags >= kCaughtShare * flags && rest.flags <= kCleanShare * rest.rows;
}

bool looks_made_up(double code) {
  const double size = std::abs(code);
  const bool is_nines = size >= 9 && size + 1 == std::pow(10, std::round(std::log10(size + 1)));
  return code < 0 ? is_nines || std::fmod(size, 100) == 0 : is_nines && size > 9;
}

double placeholder_among(Values cells) {
  constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
  if ((cells = without_nan(std::move(cells))).empty()) return kNone;
  for (double code : {std::ranges::min(cells), std::ranges::max(cells)}) {
    if (!looks_made_up(code)) continue;
    Values others = cells;
    const std::size_t count = std::erase(others, code);
    if (others.empty() || count < std::max(3.0, 0.01 * cells.size())) continue;
    const auto [low, high] = std::ranges::minmax(others);
    const bool crosses_zero = code < 0 && low > code / 10;
    if (crosses_zero || std::max(low - code, code - high) > (high - low) / 2) return code;
  }
  return kNone;
}

}  // namespace

Leaks find_leaks(RowsView rows, std::size_t columns, ValueSpan labels, IndexSpan categorical,
                 Context& context) {
  require(columns <= rows.columns, "The columns are past the end of the matrix.");
  require(labels.size() == rows.rows, "Give one label per row.");
  const std::vector<bool> is_category = column_mask(categorical, columns);
  // Where only outliers are marked, the unlabelled rows stand in for the normal ones.
  const bool has_normals = static_cast<std::size_t>(std::ranges::count(labels, 1)) >= kFewestFlags;
  Indices sample = Random(0).sample(rows.rows, kSampleRows);
  std::erase_if(sample, [&](Index row) { return has_normals && std::isnan(labels[row]); });
  std::vector<bool> flagged;
  for (Index row : sample) flagged.push_back(labels[row] == -1);
  const std::size_t flags = std::ranges::count(flagged, true);
  if (std::min(flags, sample.size() - flags) < kFewestFlags) return {};

  std::vector<char> is_telling(columns), is_mark(columns);
  parallel_for(
      columns, block_for(30.0 * sample.size()), context, [&](std::size_t begin, std::size_t end) {
        for (std::size_t c = begin; c < end; ++c) {
          const auto groups = groups_of(column_values(rows, c, sample), flagged, is_category[c]);
          is_telling[c] = gives_away(groups);
          is_mark[c] = groups.size() == 2 &&
                       std::min(groups[0].rows, groups[1].rows) < kRareMarkShare * sample.size();
        }
      });
  const auto is_akin = [&](std::size_t column) {
    int beside = 0;
    for (std::size_t c = column - std::min<std::size_t>(column, 2);
         c < std::min(column + 3, columns); ++c) {
      beside += is_mark[c] && is_telling[c];
    }
    return is_mark[column] && !is_telling[column] && beside >= 2;
  };
  return {indices_where(columns, [&](Index c) { return is_telling[c]; }),
          indices_where(columns, is_akin)};
}

Values find_placeholders(RowsView rows, std::size_t columns, Context& context) {
  require(columns <= rows.columns, "The columns are past the end of the matrix.");
  const Indices sample = Random(0).sample(rows.rows, kSampleRows);
  Values codes(columns);
  parallel_for(columns, block_for(5.0 * sample.size()), context,
               [&](std::size_t begin, std::size_t end) {
                 for (std::size_t c = begin; c < end; ++c)
                   codes[c] = placeholder_among(column_values(rows, c, sample));
               });
  return codes;
}

Indices find_lossy_columns(RowsView rows, Context& context) {
  std::vector<std::atomic<bool>> is_lossy(rows.columns);
  parallel_for(rows.rows, block_for(0.3 * rows.columns), context,
               [&](std::size_t begin, std::size_t end) {
                 Values counts(rows.columns);
                 for (std::size_t row = begin; row < end; ++row) {
                   for (std::size_t c = 0; c < rows.columns; ++c)
                     counts[c] += std::abs(rows[row][c]) < kMaxMagnitude ? 1.0 : 0.0;
                 }
                 for (std::size_t c = 0; c < rows.columns; ++c) {
                   if (counts[c] < end - begin) is_lossy[c] = true;
                 }
               });
  return indices_where(rows.columns, [&](Index c) { return is_lossy[c].load(); });
}

}  // namespace outskirts::tables
