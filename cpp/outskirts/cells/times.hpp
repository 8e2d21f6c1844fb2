// Times of day and durations as people write them, in seconds, to the nanosecond.
#pragma once

#include "outskirts/cells/format.hpp"

namespace outskirts::cells {

// Whole seconds and their fraction are kept apart, so that joining them rounds only once.
struct Seconds {
  double whole = 0;
  int nanoseconds = 0;

  double value() const { return (whole * 1e9 + nanoseconds) / 1e9; }
};

// What becomes of the zone that a time is written with.
enum class Zone {
  kApplied,  // the time counts in UTC
  kIgnored,  // it is what the local clock showed
};

// "18:30", "6:30 pm", "18.30.00" or "18:30:09,455+02:00", since midnight. After a date, ISO 8601
// also allows "18", "1830" and "183009".
std::optional<Seconds> parse_clock(std::string_view text, Zone zone = Zone::kApplied,
                                   bool after_date = false);

// "200:30:00", "2 days 03:00:00", "1 day, 3:00:00" or "P2DT3H".
std::optional<double> parse_duration(std::string_view text);

// The seconds in a unit such as "ms" or "days"; 0 for any other word.
double seconds_per(std::string_view unit);

// A time of day, or a duration since midnight.
class TimeFormat : public Format {
 public:
  explicit TimeFormat(Zone zone) : zone_(zone) {}

 private:
  std::optional<double> parse(std::string_view text) const override;

  Zone zone_;
};

}  // namespace outskirts::cells
