#include "outskirts/cells/times.hpp"

#include <utility>

#include "outskirts/cells/cursor.hpp"

namespace outskirts::cells {
namespace {

constexpr double kMinute = 60, kHour = 3600, kDay = 86'400;

int take_nanoseconds(Cursor& cursor) {
  if (cursor.rest.size() < 2 || !is_digit(cursor.rest[1]) || !cursor.take_any({".", ","})) return 0;
  const std::string_view digits = cursor.take_while(is_digit);
  int nanoseconds = 0;
  for (std::size_t i = 0; i < 9; ++i) {
    nanoseconds = 10 * nanoseconds + (i < digits.size() ? digits[i] - '0' : 0);
  }
  return nanoseconds;
}

// What follows the hours: ":30" or ":30:09.5", with this `separator` or none.
std::optional<Seconds> take_minutes(Cursor& cursor, std::string_view separator) {
  const int minute = cursor.take(separator) ? cursor.take_whole(2, 2) : -1;
  if (minute < 0 || minute > 59) return {};
  Cursor ahead = cursor;
  const int second = ahead.take(separator) ? ahead.take_whole(2, 2) : -1;
  if (second > 60 || (second < 0 && separator == ".")) return {};  // "18.30" is a number
  if (second < 0) return Seconds{kMinute * minute};
  cursor = ahead;
  return Seconds{kMinute * minute + second, take_nanoseconds(cursor)};
}

// The seconds by which the zone is ahead of UTC.
std::optional<double> take_zone(Cursor& cursor) {
  cursor.take_any({"z", "utc", "gmt"});
  const bool behind = cursor.take('-');
  if (!behind && !cursor.take('+')) return 0;
  const int hours = cursor.take_whole(2, 2);
  cursor.take(':');
  const int minutes = std::max(cursor.take_whole(2, 2), 0);
  if (hours < 0) return {};
  return (behind ? -1 : 1) * (kHour * hours + kMinute * minutes);
}

std::optional<Seconds> take_iso_duration(Cursor& cursor) {
  Seconds total;
  bool found = false;
  const auto take_part = [&](char unit, double length) {
    Cursor ahead = cursor;
    const int count = ahead.take_whole(1, 9);
    const int nanoseconds = unit == 's' ? take_nanoseconds(ahead) : 0;
    if (count < 0 || !ahead.take(unit)) return;
    total = {total.whole + length * count, nanoseconds};
    cursor = ahead;
    found = true;
  };
  take_part('d', kDay);
  if (cursor.take('t')) {
    take_part('h', kHour);
    take_part('m', kMinute);
    take_part('s', 1);
  }
  return found ? std::optional(total) : std::nullopt;
}

}  // namespace

std::optional<Seconds> parse_clock(std::string_view text, Zone zone, bool after_date) {
  Cursor cursor{text};
  int hour = cursor.take_whole(1, 2);
  if (hour < 0) return {};
  std::optional<Seconds> time;
  if (cursor.rest.starts_with(':') || cursor.rest.starts_with('.')) {
    time = take_minutes(cursor, cursor.rest.substr(0, 1));
  } else if (after_date) {
    time = take_minutes(cursor, "").value_or(Seconds{});
  }
  cursor.take(' ');
  const bool morning = cursor.take_any({"a.m.", "a.m", "am.", "am"});
  if (morning || cursor.take_any({"p.m.", "p.m", "pm.", "pm"})) hour = hour % 12 + 12 * !morning;
  cursor.take(' ');
  const std::optional<double> ahead = take_zone(cursor);
  if (!time || !ahead || !cursor.done() || hour > 24) return {};
  time->whole += kHour * hour - (zone == Zone::kApplied ? *ahead : 0);
  return time;
}

std::optional<double> parse_duration(std::string_view text) {
  Cursor cursor{text};
  const int sign = cursor.take('-') ? -1 : 1;
  if (cursor.take('p')) {
    const std::optional<Seconds> total = take_iso_duration(cursor);
    return total && cursor.done() ? std::optional(sign * total->value()) : std::nullopt;
  }
  int days = -1, hours = cursor.take_whole(1, 9);
  if (hours >= 0 && cursor.take_any({" days", " day"})) {
    cursor.take_any({", ", " +", " "});
    days = std::exchange(hours, cursor.take_whole(1, 2));
  }
  std::optional<Seconds> total = take_minutes(cursor, ":");
  if (hours < 0 || !total || !cursor.done()) return {};
  total->whole += kHour * hours;
  if (days < 0) return sign * total->value();
  total->whole += kDay * sign * days;  // "-1 days +23:00:00" is minus an hour
  return total->value();
}

double seconds_per(std::string_view unit) {
  static constexpr std::pair<std::string_view, double> kUnits[] = {
      {"ns", 1e-9},         {"us", 1e-6},      {"\xce\xbcs", 1e-6},
      {"ms", 1e-3},         {"s", 1},          {"sec", 1},
      {"secs", 1},          {"second", 1},     {"seconds", 1},
      {"min", kMinute},     {"mins", kMinute}, {"minute", kMinute},
      {"minutes", kMinute}, {"h", kHour},      {"hr", kHour},
      {"hrs", kHour},       {"hour", kHour},   {"hours", kHour},
      {"day", kDay},        {"days", kDay}};
  for (const auto& [name, seconds] : kUnits) {
    if (equal_but_for_case(name, unit)) return seconds;
  }
  return 0;
}

std::optional<double> TimeFormat::parse(std::string_view text) const {
  const std::optional<Seconds> clock = parse_clock(text, zone_);
  return clock ? clock->value() : parse_duration(text);
}

}  // namespace outskirts::cells
