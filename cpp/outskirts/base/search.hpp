// Binary searches of one list for many values, taken in step and without branches, so that no
// search waits for its own last comparison or for memory.
#pragma once

#include <array>

#include "outskirts/base/matrix.hpp"

namespace outskirts {

// Calls `use(i, place)` for each i below `count`, where `place` is the number of `sorted` items for
// which `is_before(item, i)` holds.
template <class List, class IsBefore, class Use>
void for_each_place(const List& sorted, std::size_t count, IsBefore is_before, Use use) {
  constexpr std::size_t kTogether = 8;
  const auto* items = sorted.data();
  const auto search = [&]<std::size_t kCount>(std::size_t first,
                                              std::array<std::size_t, kCount> at) {
    for (std::size_t left = sorted.size() + 1; left > 1; left -= left / 2) {
#pragma GCC unroll 8
      for (std::size_t k = 0; k < kCount; ++k) {
        const std::size_t ahead = at[k] + left / 2;
        at[k] = is_before(items[ahead - 1], first + k) ? ahead : at[k];
      }
    }
#pragma GCC unroll 8
    for (std::size_t k = 0; k < kCount; ++k) use(first + k, at[k]);
  };
  std::size_t first = 0;
  for (; first + kTogether <= count; first += kTogether)
    search(first, std::array<std::size_t, kTogether>{});
  for (; first < count; ++first) search(first, std::array<std::size_t, 1>{});
}

}  // namespace outskirts
