// One entity's events in time order: those that a history holds, with a batch's rows among them.
//
// The held events are read in place up to the first change. So a row that comes in order costs
// O(log events), and a late one O(the events after it).
#pragma once

#include <algorithm>
#include <cmath>

#include "outskirts/context/records.hpp"

namespace outskirts::context {

// An event is a row of cells. These come first, then what its kind of history reads from the
// record, and then what that derives from the earlier events.
enum EventCell : Index { kEventTime, kEventContent, kEventId, kEventVerdict, kEventCells };

// A row is an event that is held if their times and contents agree, and their IDs unless one has
// none. Equal rows of one batch are one event too, or else each its own.
enum class EqualRows { kOneEvent, kSeparate };

class Timeline {
 public:
  // The `batch` ascends in time, and has the `numbers`. Its verdicts overrule those that are held.
  // The timeline ends with the batch, unless it is to be `whole`.
  void merge(RowsView held, RowsView batch, ValueSpan numbers, EqualRows equal_rows, bool whole);

  std::size_t size() const { return unchanged_ + tail_.rows; }
  const double* operator[](std::size_t i) const {
    return i < unchanged_ ? held_[i] : tail_[i - unchanged_];
  }
  // The events from here on are in the `tail`, where their derived cells are still to be set.
  std::size_t unchanged() const { return unchanged_; }
  Matrix& tail() { return tail_; }
  // Of each of the batch's rows.
  const Indices& places() const { return places_; }
  // How many events before `at` that `cell` last had the same value, up to `most`; or else 0.
  std::size_t since_equal(std::size_t at, std::size_t cell, std::size_t most) const;
  // NaN for an event that is no row of the batch.
  double number_at(std::size_t place) const;
  // The first event after `time`, which is known to be `from` or later.
  std::size_t first_after(double time, std::size_t from) const {
    // From one row to the next, a window's start moves by an event or two.
    for (const std::size_t end = std::min(from + 4, size()); from < end; ++from) {
      if ((*this)[from][kEventTime] > time) return from;
    }
    return search_after(time, from);
  }

 private:
  std::size_t search_after(double time, std::size_t from) const;
  // The batch's rows from `begin` to `end` share their time with the held events from `first` to
  // `last`. Sets their `places_` to equal events, or their `twins_` to equal earlier rows.
  void match(RowsView batch, std::size_t begin, std::size_t end, std::size_t first,
             std::size_t last, EqualRows equal_rows);

  RowsView held_;
  std::size_t unchanged_ = 0;
  Matrix tail_;
  Indices places_, twins_;
  std::vector<std::pair<Index, double>> numbers_;  // by place
};

}  // namespace outskirts::context
