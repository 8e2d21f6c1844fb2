#include "outskirts/neighbors/distinct_rows.hpp"

#include <algorithm>
#include <bit>

#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"

namespace outskirts::neighbors {

DistinctRows distinct_rows(RowsView rows, Context& context) {
  Indices hashes(rows.rows);
  parallel_for(rows.rows, block_for(2.0 * rows.columns), context,
               [&](std::size_t begin, std::size_t end) {
                 for (std::size_t row = begin; row < end; ++row) {
                   std::uint64_t hash = 0;
                   for (std::size_t c = 0; c < rows.columns; ++c) {
                     // Adding zero makes -0 hash as 0 does.
                     hash = std::rotl(hash, 23) +
                            mix_bits(std::bit_cast<std::uint64_t>(rows[row][c] + 0.0) + c);
                   }
                   hashes[row] = static_cast<Index>(mix_bits(hash));
                 }
               });

  constexpr Index kEmpty = ~Index{0};
  Indices slots(std::bit_ceil(2 * rows.rows), kEmpty);
  const std::size_t mask = slots.size() - 1;
  DistinctRows distinct{{}, Indices(rows.rows)};
  for (Index row = 0; row < rows.rows; ++row) {
    if (row % 65536 == 0) context.poll();
    const auto same_as = [&](Index other) {
      return hashes[other] == hashes[row] && std::equal(rows[row], rows[row + 1], rows[other]);
    };
    std::size_t slot = hashes[row] & mask;
    while (slots[slot] != kEmpty && !same_as(slots[slot])) slot = (slot + 1) & mask;
    if (slots[slot] == kEmpty) {
      slots[slot] = row;
      distinct.location_of[row] = static_cast<Index>(distinct.first_rows.size());
      distinct.first_rows.push_back(row);
    } else {
      distinct.location_of[row] = distinct.location_of[slots[slot]];
    }
  }
  return distinct;
}

void equalise_copies(RowsView rows, IndexSpan unflagged, const Scorer& model, Values& held_out,
                     Context& context) {
  constexpr Index kManyCopies = 8;
  const DistinctRows distinct = distinct_rows(rows, context);
  const std::size_t locations = distinct.first_rows.size();
  if (locations == rows.rows) return;
  Indices group_of = distinct.location_of, counts(2 * locations);
  for (Index row : unflagged) group_of[row] = distinct.location_of[row] + locations;
  Values means(2 * locations);
  for (std::size_t row = 0; row < rows.rows; ++row) {
    const Index group = group_of[row];
    means[group] += (held_out[row] - means[group]) / ++counts[group];
  }
  const Indices crowded = indices_where(
      locations, [&](Index i) { return counts[i] + counts[i + locations] >= kManyCopies; });
  const Values scores = model.score(gather(rows, gather(distinct.first_rows, crowded)), context);
  for (std::size_t i = 0; i < crowded.size(); ++i) {
    means[crowded[i]] = means[crowded[i] + locations] = scores[i];
  }
  held_out = gather(means, group_of);
}

}  // namespace outskirts::neighbors
