#include "outskirts/base/distinct_rows.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "outskirts/base/aligned.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"

namespace outskirts {
namespace {

using Hashes = AlignedVector<Index>;

// A weighted sum is good enough, since equal rows are confirmed.
Hashes quick_hashes(RowsView rows, Context& context) {
  std::vector<std::uint64_t> factors(rows.columns);
  for (std::size_t c = 0; c < rows.columns; ++c) factors[c] = mix_bits(c + 1) | 1;
  Hashes hashes(rows.rows);
  parallel_for(rows.rows, block_for(rows.columns + 2), context,
               [&](std::size_t begin, std::size_t end) {
                 for (std::size_t row = begin; row < end; ++row) {
                   std::uint64_t total = 0;
                   for (std::size_t c = 0; c < rows.columns; ++c) {
                     const std::uint64_t bits = bits_of(rows[row][c]);
                     total += (bits ^ bits >> 37) * factors[c];
                   }
                   hashes[row] = static_cast<Index>(mix_bits(total));
                 }
               });
  return hashes;
}

// For each of the ascending `members`, the first of them that equals it.
void find_firsts(RowsView rows, const Hashes& hashes, IndexSpan members, Indices& first_of) {
  constexpr Index kEmpty = ~Index{0};
  constexpr std::size_t kAhead = 16;
  AlignedVector<Index> slots(std::bit_ceil(3 * members.size() + 1), kEmpty);
  const std::size_t mask = slots.size() - 1;
  const auto home_of = [&](std::size_t i) {
    return hashes[members[std::min(i, members.size() - 1)]] & mask;
  };
  Pacer pacer;
  for (std::size_t i = 0; i < members.size(); ++i, pacer.passed(4)) {
    __builtin_prefetch(&slots[home_of(i + kAhead)]);
    const Index row = members[i];
    const auto same_as = [&](Index other) {
      return hashes[other] == hashes[row] &&
             std::ranges::equal(rows[row], rows[row + 1], rows[other], rows[other + 1], {}, bits_of,
                                bits_of);
    };
    std::size_t slot = home_of(i);
    while (slots[slot] != kEmpty && !same_as(slots[slot])) slot = (slot + 1) & mask;
    first_of[row] = slots[slot] = std::min(slots[slot], row);
  }
}

}  // namespace

DistinctRows distinct_rows(RowsView rows, Context& context) {
  const Hashes hashes = quick_hashes(rows, context);
  DistinctRows distinct{Indices(rows.rows), Indices(rows.rows)};
  Indices& first_of = distinct.location_of;
  // Equal rows fall into one part, so the parts can be searched side by side.
  const std::size_t parts = rows.rows < 20'000 ? 1 : std::min<std::size_t>(context.threads(), 8);
  parallel_for(parts, 1, context, [&](std::size_t part, std::size_t) {
    Hashes members(rows.rows);
    std::size_t count = 0;
    for (Index row = 0; row < rows.rows; ++row) {
      members[count] = row;
      count += hashes[row] * std::uint64_t{parts} >> 32 == part;
    }
    find_firsts(rows, hashes, {members.data(), count}, first_of);
  });
  Index locations = 0;
  Pacer pacer;
  for (Index row = 0; row < rows.rows; ++row, pacer.passed()) {
    const Index first = first_of[row];
    distinct.first_rows[locations] = row;
    distinct.location_of[row] = locations;
    distinct.location_of[row] = distinct.location_of[first];
    locations += first == row;
  }
  distinct.first_rows.resize(locations);
  return distinct;
}

Values means_of_equal_rows(const DistinctRows& distinct, const std::vector<bool>& sides,
                           ValueSpan values) {
  const auto kind_of = [&](std::size_t row) {
    return 2 * std::size_t{distinct.location_of[row]} + sides[row];
  };
  Values of_kinds(2 * distinct.first_rows.size()), means(values.size());
  Indices counts(of_kinds.size());
  for (std::size_t row = 0; row < values.size(); ++row) {
    double& mean = of_kinds[kind_of(row)];
    mean += (values[row] - mean) / ++counts[kind_of(row)];
  }
  for (std::size_t row = 0; row < values.size(); ++row) means[row] = of_kinds[kind_of(row)];
  return means;
}

}  // namespace outskirts
