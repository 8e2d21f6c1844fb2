#include "outskirts/neighbors/candidates.hpp"

#include <bit>
#include <numeric>

namespace outskirts::neighbors {

// Most rows are kept by few queries. Writing four pairs whatever their number saves a mispredicted
// branch for each row.
void Candidates::add(std::span<const simd::KeptRow> rows) {
  constexpr std::size_t kAtOnce = 4;
  constexpr std::uint32_t kLast = 1u << (simd::kPacketQueries - 1);
  std::size_t count = pairs_.size();
  pairs_.resize(count + rows.size() * simd::kPacketQueries + kAtOnce);
  for (auto [row, queries] : rows) {
    for (std::size_t c = 0; c < locations_.columns; c += 8) __builtin_prefetch(locations_[row] + c);
    do {
      for (std::size_t i = 0; i < kAtOnce; ++i, queries &= queries - 1) {
        pairs_[count] = {row, static_cast<Index>(std::countr_zero(queries | kLast))};
        count += queries != 0;
      }
    } while (queries != 0);
  }
  pairs_.resize(count);
}

void Candidates::confirm() {
  std::array<std::size_t, simd::kPacketQueries> next{};
  for (const Pair& pair : pairs_) ++next[pair.query];
  std::inclusive_scan(next.begin(), next.end(), starts_.begin() + 1);
  std::copy_n(starts_.begin(), next.size(), next.begin());
  found_.resize(pairs_.size());

  // Each sum runs in the order of the columns, so that ties fall alike on every platform. Several
  // run side by side, so that none waits for its own last term.
  const auto measure = [&]<std::size_t kCount>(const Pair* pairs, std::array<double, kCount> sums) {
    const double *own[kCount], *other[kCount];
    for (std::size_t i = 0; i < kCount; ++i) {
      own[i] = queries_[pairs[i].query];
      other[i] = locations_[pairs[i].location];
    }
    for (std::size_t c = 0; c < locations_.columns; ++c) {
      for (std::size_t i = 0; i < kCount; ++i) sums[i] += square(own[i][c] - other[i][c]);
    }
    for (std::size_t i = 0; i < kCount; ++i)
      found_[next[pairs[i].query]++] = {sums[i], pairs[i].location};
  };
  std::size_t first = 0;
  for (; first + 4 <= pairs_.size(); first += 4) measure(&pairs_[first], std::array<double, 4>{});
  for (; first < pairs_.size(); ++first) measure(&pairs_[first], std::array<double, 1>{});
}

}  // namespace outskirts::neighbors
