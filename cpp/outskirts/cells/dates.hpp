// Dates as people write them, in seconds since 1970, to the microsecond.
#pragma once

#include "outskirts/cells/times.hpp"

namespace outskirts::cells {

// A date's value under each order of day and month; nothing where that reading is impossible.
struct DateReadings {
  std::optional<double> day_first, month_first;
};

// ISO 8601, "31/01/2024", "1/31/24", "31 Jan 2024" or "Wed, January 31st, 2024", with or without a
// time.
DateReadings parse_date(std::string_view text, Zone zone = Zone::kApplied);

class DateFormat : public Format {
 public:
  // A bare number is a date only if it then falls from `earliest` to `latest`.
  DateFormat(bool day_first, double earliest, double latest, Zone zone)
      : day_first_(day_first), earliest_(earliest), latest_(latest), zone_(zone) {}

  // A spreadsheet's day number, 20240131, or Unix time in seconds or milliseconds.
  std::optional<double> from_number(double number) const;

 private:
  std::optional<double> parse(std::string_view text) const override;

  bool day_first_;
  double earliest_, latest_;
  Zone zone_;
};

}  // namespace outskirts::cells
