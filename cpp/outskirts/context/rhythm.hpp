// What a reading owes to the time of day and the day of the week.
//
// The shape is a median for each slot of the day, on all days alike, on weekdays and weekends, or
// on each of the seven; for all machines together, or for each. It is kept for each of a few folds
// of days, and a row reads the one that left out its own day. So training rows fit no better than
// new ones, and the shape that fits them best is chosen. O(rows).
#pragma once

#include "outskirts/base/matrix.hpp"

namespace outskirts::context {

// One machine's readings of one column, in time order and without blanks.
struct Trace {
  Values local_times, values;
};

class Rhythm {
 public:
  Rhythm() = default;
  // `gap` is the usual time between readings.
  Rhythm(const std::vector<Trace>& machines, double gap, Context& context);

  bool is_flat() const { return shifts_.empty(); }
  // 0 for a blank time, and for a machine or a slot that it does not know.
  double at(std::size_t machine, double local_time) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("slots", slots_)("day_kinds", day_kinds_)("is_shared", is_shared_)("shifts", shifts_);
  }
  void restore() const;

 private:
  // A place in `shifts_`.
  std::size_t place_of(std::size_t machine, double local_time) const;
  // From traces that have lost their slow changes.
  void learn(const std::vector<Trace>& machines);

  std::size_t slots_ = 1, day_kinds_ = 1;
  bool is_shared_ = true;
  Values shifts_;
};

}  // namespace outskirts::context
