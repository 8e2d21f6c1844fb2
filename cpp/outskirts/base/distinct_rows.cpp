#include "outskirts/base/distinct_rows.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"

namespace outskirts {
namespace {

// Adding zero gives -0 the bits of 0.
constexpr auto bits_of = [](double cell) {
  return std::isnan(cell) ? ~std::uint64_t{0} : std::bit_cast<std::uint64_t>(cell + 0.0);
};

}  // namespace

std::uint64_t hash_of(const double* row, std::size_t columns) {
  std::uint64_t hash = 0;
  for (std::size_t c = 0; c < columns; ++c)
    hash = std::rotl(hash, 23) + mix_bits(bits_of(row[c]) + c);
  return mix_bits(hash);
}

DistinctRows distinct_rows(RowsView rows, Context& context) {
  // A weighted sum is twice as fast as `hash_of`, and good enough where equal rows are confirmed.
  std::vector<std::uint64_t> factors(rows.columns);
  for (std::size_t c = 0; c < rows.columns; ++c) factors[c] = mix_bits(c + 1) | 1;
  Indices hashes(rows.rows);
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

  constexpr Index kEmpty = ~Index{0};
  Indices slots(std::bit_ceil(2 * rows.rows), kEmpty);
  const std::size_t mask = slots.size() - 1;
  DistinctRows distinct{{}, Indices(rows.rows)};
  for (Index row = 0; row < rows.rows; ++row) {
    if (row % 65536 == 0) context.poll();
    const auto same_as = [&](Index other) {
      return hashes[other] == hashes[row] &&
             std::ranges::equal(rows[row], rows[row + 1], rows[other], rows[other + 1], {}, bits_of,
                                bits_of);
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
