#include "outskirts/cells/dates.hpp"

#include <chrono>
#include <cmath>

#include "outskirts/cells/cursor.hpp"
#include "outskirts/cells/numbers.hpp"

namespace outskirts::cells {
namespace {

namespace chrono = std::chrono;

constexpr double kDay = 86'400;
constexpr double kSpreadsheet1970 = 25'569;
constexpr std::string_view kMonths[] = {"january",   "february", "march",    "april",
                                        "may",       "june",     "july",     "august",
                                        "september", "october",  "november", "december"};

// A number, or a month by its name.
struct Part {
  int value = -1;
  std::size_t digits = 0;

  bool is_name() const { return digits == 0; }
};

Part take_part(Cursor& cursor) {
  const std::size_t before = cursor.rest.size();
  if (const int number = cursor.take_whole(1, 4); number >= 0) {
    const Part part{number, before - cursor.rest.size()};
    cursor.take_any({"st", "nd", "rd", "th"});
    return part.digits == 3 ? Part{} : part;
  }
  const std::string_view word = cursor.take_while(is_letter);
  for (int month = 0; month < 12 && word.size() >= 3; ++month) {
    if (equal_but_for_case(word, kMonths[month].substr(0, word.size()))) return {month + 1, 0};
  }
  return {};
}

void skip_weekday(Cursor& cursor) {
  Cursor ahead = cursor;
  if (!ahead.take_any({"mon", "tue", "wed", "thu", "fri", "sat", "sun"})) return;
  ahead.take_while(is_letter);
  if (ahead.take_any({", ", " "})) cursor = ahead;
}

std::optional<chrono::sys_days> day_of(int year, int month, int day) {
  if (year < 1 || month < 1 || month > 12 || day < 1 || day > 31) return {};
  const chrono::year_month_day date = chrono::year(year) / month / day;
  return date.ok() ? std::optional<chrono::sys_days>(date) : std::nullopt;
}

std::optional<double> moment_of(std::optional<chrono::sys_days> day, Seconds time = {}) {
  if (!day) return {};
  const double whole = kDay * static_cast<double>(day->time_since_epoch().count()) + time.whole;
  return (whole * 1e6 + time.nanoseconds / 1000) / 1e6;
}

std::optional<double> moment_of(Part year, Part month, Part day, Seconds time) {
  if (year.digits < 2 || day.is_name()) return {};
  const int century = year.digits == 4 ? 0 : year.value >= 69 ? 1900 : 2000;  // as in POSIX
  return moment_of(day_of(century + year.value, month.value, day.value), time);
}

std::optional<Seconds> rest_as_time(Cursor cursor, Zone zone) {
  if (cursor.done()) return Seconds{};
  if (cursor.take('t')) return parse_clock(cursor.rest, zone, true);
  return cursor.take_any({", ", " ", ":"}) ? parse_clock(cursor.rest, zone) : std::nullopt;
}

// "2024-01", "2024-W05-3" and "20240131T1830".
std::optional<double> parse_short_iso(Cursor cursor, Zone zone) {
  const int year = cursor.take_whole(4, 4);
  if (year < 1) return {};
  std::optional<chrono::sys_days> day;
  if (cursor.take("-w")) {
    const int week = cursor.take_whole(2, 2),
              weekday = cursor.take('-') ? cursor.take_whole(1, 1) : 1;
    if (week < 1 || week > 53 || weekday < 1 || weekday > 7) return {};
    const chrono::sys_days in_first_week = *day_of(year, 1, 4);
    day = in_first_week - (chrono::weekday(in_first_week) - chrono::Monday) +
          chrono::days(7 * (week - 1) + weekday - 1);
  } else if (cursor.take('-')) {
    const int month = cursor.take_whole(2, 2);
    if (cursor.done()) day = day_of(year, month, 1);
  } else {
    const int month_and_day = cursor.take_whole(4, 4);
    if (!cursor.done()) day = day_of(year, month_and_day / 100, month_and_day % 100);
  }
  const std::optional<Seconds> time = day ? rest_as_time(cursor, zone) : std::nullopt;
  return time ? moment_of(day, *time) : std::nullopt;
}

}  // namespace

DateReadings parse_date(std::string_view text, Zone zone) {
  const auto certain = [](std::optional<double> moment) { return DateReadings{moment, moment}; };
  Cursor cursor{text};
  if (const std::optional<double> moment = parse_short_iso(cursor, zone)) return certain(moment);
  skip_weekday(cursor);
  const Part first = take_part(cursor);
  const bool dotted = cursor.rest.starts_with('.');
  if (first.value < 0 || !cursor.take_any({"-", "/", ". ", ".", " "})) return {};
  const Part second = take_part(cursor);
  if (second.value < 0 || second.digits == 4) return {};
  if (!cursor.take_any({"-", "/", ". ", ".", ", ", " "})) return {};
  const Part third = take_part(cursor);
  const std::optional<Seconds> time = rest_as_time(cursor, zone);
  if (third.value < 0 || !time) return {};

  if (first.is_name()) return certain(moment_of(third, first, second, *time));
  if (first.digits == 4) return certain(moment_of(first, second, third, *time));
  const std::optional<double> day_first = moment_of(third, second, first, *time);
  // No country puts the month first with dots.
  if (second.is_name() || dotted) return certain(day_first);
  return {day_first, moment_of(third, first, second, *time)};
}

std::optional<double> DateFormat::from_number(double number) const {
  std::optional<double> moment;
  if (number >= 1e4 && number < 8e4) {
    moment = std::nearbyint((number - kSpreadsheet1970) * kDay);
  } else if (number > 19e6 && number < 22e6 && number == std::floor(number)) {
    const int digits = static_cast<int>(number);
    moment = moment_of(day_of(digits / 10'000, digits / 100 % 100, digits % 100));
  } else if (number >= 3e8 && number < 5e9) {
    moment = number;
  } else if (number >= 3e11 && number < 5e12) {
    moment = number / 1000;
  }
  return moment && *moment >= earliest_ && *moment <= latest_ ? moment : std::nullopt;
}

std::optional<double> DateFormat::parse(std::string_view text) const {
  const auto [day_first, month_first] = parse_date(text, zone_);
  if (day_first && (day_first_ || !month_first)) return day_first;
  if (month_first) return month_first;
  const std::optional<WrittenNumber> written = parse_number(text);
  const std::optional<double> number =
      written && written->unit.empty() ? written->value_preferring('.') : std::nullopt;
  return number ? from_number(*number) : std::nullopt;
}

}  // namespace outskirts::cells
