// std::nth_element for cheap keys, on which that spends most of its time in mispredicted branches.
#pragma once

#include <algorithm>
#include <bit>
#include <functional>
#include <ranges>
#include <span>

namespace outskirts {

// Moves the items for which `holds` is true to the front, and returns how many there are.
template <class Item, class Predicate>
std::size_t move_to_front(std::span<Item> items, Predicate holds) {
  std::size_t front = 0;
  for (Item& place : items) {
    const Item item = place;
    place = items[front];
    items[front] = item;
    front += holds(item);
  }
  return front;
}

// Puts the item of that `rank` in its place, with none of higher key before it and none of lower
// key after it, and returns its key.
template <class Items, class KeyOf = std::identity>
auto nth_lowest(Items&& all, std::size_t rank, KeyOf key_of = {}) {
  std::span items(std::ranges::data(all), std::ranges::size(all));
  for (int rounds = 3 * std::bit_width(items.size()); rounds > 0; --rounds) {
    const auto key_at = [&](std::size_t quarters) {
      return std::invoke(key_of, items[items.size() * quarters / 4]);
    };
    const auto a = key_at(1), b = key_at(2), c = key_at(3);
    if (items.size() == 1) return a;
    const auto pivot = std::max(std::min(a, b), std::min(std::max(a, b), c));
    std::size_t lower =
        move_to_front(items, [&](auto item) { return std::invoke(key_of, item) < pivot; });
    if (rank < lower) {
      items = items.first(lower);
      continue;
    }
    if (lower == 0) {
      lower = move_to_front(items, [&](auto item) { return !(pivot < std::invoke(key_of, item)); });
      if (rank < lower) return pivot;
    }
    items = items.subspan(lower);
    rank -= lower;
  }
  // The pivots were unlucky, and this has a bound on its time.
  std::ranges::nth_element(items, items.begin() + rank, {}, key_of);
  return std::invoke(key_of, items[rank]);
}

}  // namespace outskirts
