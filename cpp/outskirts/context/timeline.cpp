#include "outskirts/context/timeline.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "outskirts/base/statistics.hpp"

namespace outskirts::context {
namespace {

constexpr Index kNone = ~Index{0};

// The first position from `low` on at which `is_past` holds, in O(log of the way there).
template <class Test>
std::size_t gallop(std::size_t low, std::size_t end, Test is_past) {
  std::size_t high = low;
  for (std::size_t step = 1; high < end && !is_past(high); step *= 2) {
    low = high + 1;
    high = std::min(high + step, end);
  }
  while (low < high) {
    const std::size_t middle = (low + high) / 2;
    is_past(middle) ? high = middle : low = middle + 1;
  }
  return low;
}

}  // namespace

std::size_t Timeline::search_after(double time, std::size_t from) const {
  return gallop(from, size(), [&](std::size_t i) { return (*this)[i][kEventTime] > time; });
}

std::size_t Timeline::since_equal(std::size_t at, std::size_t cell, std::size_t most) const {
  const double value = (*this)[at][cell];
  const std::size_t oldest = at - std::min(at, most);
  std::size_t end = at;
  for (; end > std::max(oldest, unchanged_); --end) {
    if (tail_[end - 1 - unchanged_][cell] == value) return at - end + 1;
  }
  for (; end > oldest; --end) {
    if (held_[end - 1][cell] == value) return at - end + 1;
  }
  return 0;
}

double Timeline::number_at(std::size_t place) const {
  const auto found = std::ranges::lower_bound(numbers_, place, {}, [](auto& n) { return n.first; });
  return found != numbers_.end() && found->first == place ? found->second : NAN;
}

void Timeline::match(RowsView batch, std::size_t begin, std::size_t end, std::size_t first,
                     std::size_t last, EqualRows equal_rows) {
  if (end - begin == 1) {  // as below, but most rows are alone and need no map
    const double* row = batch[begin];
    for (std::size_t event = first; event < last && places_[begin] == kNone; ++event) {
      const double id = held_[event][kEventId];
      const bool ids_agree = id == row[kEventId] || std::isnan(id + row[kEventId]);
      if (ids_agree && held_[event][kEventContent] == row[kEventContent]) places_[begin] = event;
    }
    return;
  }

  // Equal keys keep their order, so the second copy in a batch finds the second that is held.
  using Key = std::pair<double, double>;
  constexpr double kNoId = INFINITY;
  const auto key_of = [](const double* event) {
    return Key{event[kEventContent], nan_last(event[kEventId])};
  };
  std::multimap<Key, Index> waiting;
  std::map<Key, Index> latest;
  for (Index row = begin; row < end; ++row) {
    const Key key = key_of(batch[row]);
    waiting.emplace(key, row);
    const auto [twin, is_first] = latest.try_emplace(key, row);
    if (!is_first && equal_rows == EqualRows::kOneEvent)
      twins_[row] = std::exchange(twin->second, row);
  }
  for (Index event = first; event < last && !waiting.empty(); ++event) {
    const auto [content, id] = key_of(held_[event]);
    auto found = waiting.lower_bound({content, id == kNoId ? -kNoId : id});
    if (id != kNoId && (found == waiting.end() || found->first != Key{content, id})) {
      found = waiting.lower_bound({content, kNoId});
    }
    if (found == waiting.end() || found->first.first != content) continue;
    places_[found->second] = event;
    twins_[found->second] = kNone;
    waiting.erase(found);
  }
}

void Timeline::merge(RowsView held, RowsView batch, ValueSpan numbers, EqualRows equal_rows,
                     bool whole) {
  held_ = held;
  places_.assign(batch.rows, kNone);
  twins_.assign(batch.rows, kNone);
  const auto held_until = [&](std::size_t row, std::size_t from) {
    const double time = batch[row][kEventTime];
    return gallop(from, held.rows, [&](std::size_t i) { return held[i][kEventTime] > time; });
  };
  for (std::size_t begin = 0, end = 0, last = 0; begin < batch.rows; begin = end) {
    const double time = batch[begin][kEventTime];
    do ++end;
    while (end < batch.rows && batch[end][kEventTime] == time);
    const std::size_t first =
        gallop(last, held.rows, [&](std::size_t i) { return held[i][kEventTime] >= time; });
    last = held_until(begin, first);
    match(batch, begin, end, first, last, equal_rows);
  }
  const auto is_new = [&](std::size_t row) {
    return places_[row] == kNone && twins_[row] == kNone;
  };
  const auto has_verdict = [&](std::size_t row) { return !std::isnan(batch[row][kEventVerdict]); };
  unchanged_ = held.rows;
  for (std::size_t row = 0; row < batch.rows; ++row) {
    if (places_[row] != kNone && has_verdict(row)) {
      unchanged_ = std::min<std::size_t>(unchanged_, places_[row]);
    } else if (unchanged_ > 0 && held[unchanged_ - 1][kEventTime] > batch[row][kEventTime] &&
               is_new(row)) {
      unchanged_ = held_until(row, 0);
    }
  }

  tail_.cells.clear();
  tail_.rows = 0;
  tail_.columns = batch.columns;
  Indices moved;  // the new place of each held event from `unchanged_` on
  const auto take_held = [&](std::size_t end) {
    for (std::size_t event = unchanged_ + moved.size(); event < end; ++event) {
      moved.push_back(size());
      tail_.append(held[event]);
    }
  };
  numbers_.clear();
  for (std::size_t row = 0; row < batch.rows; ++row) {
    take_held(held_until(row, unchanged_ + moved.size()));
    Index& place = places_[row];
    if (twins_[row] != kNone) {
      place = places_[twins_[row]];
    } else if (place == kNone) {
      place = size();
      tail_.append(batch[row]);
    } else if (place >= unchanged_) {
      place = moved[place - unchanged_];
    }
    if (has_verdict(row) && place >= unchanged_) {
      tail_[place - unchanged_][kEventVerdict] = batch[row][kEventVerdict];
    }
    if (!std::isnan(numbers[row])) numbers_.emplace_back(place, numbers[row]);
  }
  if (!std::ranges::is_sorted(numbers_)) std::ranges::sort(numbers_);
  if (whole) take_held(held.rows);
}

}  // namespace outskirts::context
