#include "outskirts/neighbors/rank_split.hpp"

#include <algorithm>
#include <utility>

#include "outskirts/base/selection.hpp"

namespace outskirts::neighbors {
namespace {

constexpr std::size_t kSampleRows = 128;

std::size_t widest_column(RowsView rows, ValueSpan stretch, IndexSpan members) {
  const std::size_t count = std::min(members.size(), kSampleRows);
  const double* reference = rows[members[0]];
  Values sums(rows.columns), squares(rows.columns);
  for (std::size_t i = 0; i < count; ++i) {
    const double* row = rows[members[i * members.size() / count]];
    for (std::size_t c = 0; c < rows.columns; ++c) {
      const double gap = (row[c] - reference[c]) * stretch[c];
      sums[c] += gap;
      squares[c] += square(gap);
    }
  }
  for (std::size_t c = 0; c < rows.columns; ++c) squares[c] -= sums[c] * (sums[c] / count);
  return std::max_element(squares.begin(), squares.end()) - squares.begin();
}

}  // namespace

void split_at_rank(RowsView rows, ValueSpan stretch, std::span<Index> members, std::size_t left) {
  const std::size_t column = widest_column(rows, stretch, members);
  Values keys(members.size());
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = rows[members[i]][column];
  Values ranked = keys;
  const double cut = nth_lowest(ranked, left);
  auto ties = std::count(ranked.begin(), ranked.begin() + left, cut);
  const Indices given(members.begin(), members.end());
  for (std::size_t i = 0, low = 0, high = left; i < given.size(); ++i) {
    const bool takes_tie = keys[i] == cut && ties-- > 0;
    const bool goes_left = (keys[i] < cut) | takes_tie;
    members[goes_left ? low : high] = given[i];
    low += goes_left;
    high += !goes_left;
  }
}

std::vector<IndexSpan> equal_parts(RowsView rows, ValueSpan stretch, std::span<Index> members,
                                   std::size_t parts, Context& context) {
  if (parts == 1) return {members};
  context.poll();
  const std::size_t left = members.size() * (parts / 2) / parts;
  split_at_rank(rows, stretch, members, left);
  auto found = equal_parts(rows, stretch, members.first(left), parts / 2, context);
  const auto rest = equal_parts(rows, stretch, members.subspan(left), parts - parts / 2, context);
  found.insert(found.end(), rest.begin(), rest.end());
  return found;
}

}  // namespace outskirts::neighbors
