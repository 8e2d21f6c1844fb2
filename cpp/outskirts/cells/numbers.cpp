#include "outskirts/cells/numbers.hpp"

#include <cmath>
#include <cstdlib>
#include <functional>
#include <iterator>
#include <utility>

#include "outskirts/cells/cursor.hpp"
#include "outskirts/cells/times.hpp"
#include "outskirts/cells/units.hpp"

namespace outskirts::cells {
namespace {

constexpr std::size_t kLongestText = 100, kLongestUnit = 24;  // in bytes
// In UTF-8: dollar, euro, pound, yen, rupee, won and rouble.
constexpr std::string_view kCurrencies[] = {
    "$", "\xe2\x82\xac", "\xc2\xa3", "\xc2\xa5", "\xe2\x82\xb9", "\xe2\x82\xa9", "\xe2\x82\xbd"};

// Also the no-break space, and the narrow one.
bool take_space(Cursor& cursor) { return cursor.take_any({" ", "\xc2\xa0", "\xe2\x80\xaf"}); }
// Also the minus sign and the en dash.
bool take_minus(Cursor& cursor) { return cursor.take_any({"-", "\xe2\x88\x92", "\xe2\x80\x93"}); }

// Between digits. The last is the typographic apostrophe.
bool take_mark(Cursor& cursor) {
  return cursor.take('.') || cursor.take(',') || take_space(cursor) ||
         cursor.take_any({"'", "\xe2\x80\x99"});
}

bool is_currency(std::string_view unit) {
  return std::ranges::any_of(kCurrencies, [&](auto sign) { return unit.ends_with(sign); });
}

// "$", "US$" or "EUR ".
std::string_view take_currency(Cursor& cursor) {
  const std::string_view start = cursor.rest;
  Cursor ahead = cursor;
  const std::string_view letters = ahead.take_while([](char c) { return c >= 'A' && c <= 'Z'; }, 3);
  const bool is_code = letters == "USD" || letters == "EUR" || letters == "GBP" || letters == "CHF";
  if (is_code && take_space(ahead)) {
    cursor = ahead;
    return letters;
  }
  const auto takes = [&](std::string_view sign) { return ahead.take(sign); };
  if (letters.size() > 2 || std::ranges::none_of(kCurrencies, takes)) return {};
  cursor = ahead;
  return start.substr(0, start.size() - cursor.rest.size());
}

void take_prefix(Cursor& cursor, WrittenNumber& number) {
  number.censored = cursor.take_any({"<=", ">=", "<", ">", "\xe2\x89\xa4", "\xe2\x89\xa5"});
  take_space(cursor);
  if (!cursor.take('+')) number.negative |= take_minus(cursor);
  take_space(cursor);
  number.unit = take_currency(cursor);
  take_space(cursor);
  number.negative |= take_minus(cursor);
}

std::string_view take_digits(Cursor& cursor) {
  const std::string_view start = cursor.rest;
  if (!cursor.take('.')) cursor.take(',');
  if (cursor.take_while(is_digit).empty()) return {};
  for (Cursor ahead = cursor;
       !ahead.done() && take_mark(ahead) && !ahead.take_while(is_digit).empty();) {
    cursor = ahead;
  }
  cursor.take('.');
  return start.substr(0, start.size() - cursor.rest.size());
}

int take_power(Cursor& cursor) {
  Cursor ahead = cursor;
  if (!ahead.take('e')) return 0;
  const bool negative = !ahead.take('+') && take_minus(ahead);
  const int power = ahead.take_whole(1, 4);
  if (power < 0) return 0;
  cursor = ahead;
  return negative ? -power : power;
}

// "kg", "%", "km/h" or "m2": it starts as a word does, and only a last 2 or 3 is a digit.
bool is_unit(std::string_view text) {
  if (text.ends_with('2') || text.ends_with('3')) text.remove_suffix(1);
  if (text.empty() || text.size() > kLongestUnit) return false;
  const auto ends_word = [](char c) { return is_digit(c) || (is_ascii(c) && c <= ' '); };
  const char first = text.front();
  return (is_letter(first) || !is_ascii(first) || first == '%' || first == '$') &&
         std::ranges::none_of(text, ends_word);
}

// Thousands come in threes; in India, in twos before the last three. One mark serves throughout.
bool is_whole(std::string_view text) {
  Cursor cursor{text};
  std::string_view group = cursor.take_while(is_digit), mark;
  if (cursor.done()) return true;
  if (group.empty() || group.size() > 3 || group.front() == '0') return false;
  while (!cursor.done()) {
    const std::string_view next = cursor.take_while(std::not_fn(is_digit));
    group = cursor.take_while(is_digit);
    if ((!mark.empty() && next != mark) || group.size() < 2 || group.size() > 3) return false;
    mark = next;
  }
  return group.size() == 3;
}

constexpr double kPowers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                              1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                              1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

// The digits, without their marks, times ten to the `power`.
double scaled(std::string_view digits, int power) {
  double whole = 0;
  for (char c : digits) whole = is_digit(c) ? 10 * whole + (c - '0') : whole;
  // Both operands are exact here, so the result is rounded once (Clinger, 1990).
  if (whole < 0x1p53 && std::abs(power) <= 22) {
    return power < 0 ? whole / kPowers[-power] : whole * kPowers[power];
  }
  std::string plain;  // with no decimal mark, for the host's locale to misread
  std::ranges::copy_if(digits, std::back_inserter(plain), is_digit);
  return std::strtod((plain + 'e' + std::to_string(power)).c_str(), nullptr);
}

// A short number such as "-17.25", as most cells are, in one pass. The rounding is that of
// `scaled`.
std::optional<double> parse_plain(std::string_view text, char decimal) {
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative);
  if (text.empty() || text.size() > 15 || !is_digit(text.back())) return {};
  std::int64_t whole = 0;
  std::size_t places = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (is_digit(text[i])) {
      whole = 10 * whole + (text[i] - '0');
    } else if (text[i] != decimal || std::exchange(places, text.size() - 1 - i) > 0) {
      return {};
    }
  }
  const double size = static_cast<double>(whole) / kPowers[places];
  return negative ? -size : size;
}

// Dividing by 100 gives 0.58 for 58, which multiplying by 0.01 need not.
double worth(double value, double factor) {
  return factor >= 1 ? value * factor : value / (1 / factor);
}

}  // namespace

std::optional<double> WrittenNumber::value(char decimal) const {
  const std::size_t mark = std::min(digits.find(decimal), digits.size());
  const std::string_view fraction = digits.substr(std::min(mark + 1, digits.size()));
  if (!std::ranges::all_of(fraction, is_digit) || !is_whole(digits.substr(0, mark))) return {};
  const double size = scaled(digits, power - static_cast<int>(fraction.size()));
  return std::isfinite(size) ? std::optional(negative ? -size : size) : std::nullopt;
}

std::optional<double> WrittenNumber::value_preferring(char decimal) const {
  const std::optional<double> preferred = value(decimal);
  return preferred ? preferred : value(decimal == '.' ? ',' : '.');
}

std::optional<WrittenNumber> parse_number(std::string_view text) {
  if (text.empty() || text.size() >= kLongestText) return {};
  WrittenNumber number;
  number.negative = text.starts_with('(') && text.ends_with(')');
  Cursor cursor{number.negative ? text.substr(1, text.size() - 2) : text};
  number.negative |= cursor.take('-');
  if (!cursor.done() && !is_digit(cursor.rest.front())) take_prefix(cursor, number);
  number.digits = take_digits(cursor);
  if (number.digits.empty()) return {};
  number.power = take_power(cursor);
  if (cursor.done()) return number;
  number.negative |= take_minus(cursor);
  take_space(cursor);
  if (!cursor.done() && !is_unit(cursor.rest)) return {};
  if (number.unit.empty()) number.unit = cursor.rest;
  return number;
}

int sign_of_infinity(std::string_view text) {
  Cursor cursor{text};
  const bool negative = !cursor.take('+') && take_minus(cursor);
  const bool is_named = cursor.take_any({"infinity", "inf", "\xe2\x88\x9e"}) && cursor.done();
  return is_named ? (negative ? -1 : 1) : 0;
}

NumberFormat::NumberFormat(NumberNotation notation)
    : own_(std::move(notation)),
      decimal_(own_.decimal_comma ? ',' : '.'),
      unit_seconds_(seconds_per(own_.unit)) {}

// "500 g" among kilograms must not be read as 500.
std::optional<double> NumberFormat::in_own_unit(double value, std::string_view unit) const {
  if (unit.empty()) return worth(value, own_.bare);
  if (unit == "%") {
    const bool suits = own_.percent > 0 && (own_.unit.empty() || own_.unit == "%");
    return suits ? std::optional(worth(value, own_.percent)) : std::nullopt;
  }
  if (equal_but_for_case(unit, own_.unit) || (own_.unit.empty() && is_currency(unit))) return value;
  const double seconds = unit_seconds_ > 0 ? seconds_per(unit) : 0;
  if (seconds > 0) return worth(value, seconds) / unit_seconds_;
  return own_.converts_units ? converted(value, unit, own_.unit) : std::nullopt;
}

std::optional<double> NumberFormat::parse(std::string_view text) const {
  if (const std::optional<double> plain = parse_plain(text, decimal_))
    return worth(*plain, own_.bare);
  if (const std::optional<WrittenNumber> written = parse_number(text)) {
    std::optional<double> value = written->value_preferring(decimal_);
    if (value) value = in_own_unit(*value, written->unit);
    return value ? std::optional(within_max_magnitude(*value)) : std::nullopt;
  }
  if (const int sign = own_.reads_infinite ? sign_of_infinity(text) : 0)
    return sign * kMaxMagnitude;
  // Plain numbers may be seconds, but "7:30" among them is more likely a slip than a duration.
  const bool suits =
      unit_seconds_ > 0 || (own_.unit.empty() && std::ranges::any_of(text, is_letter));
  const std::optional<double> seconds = suits ? parse_duration(text) : std::nullopt;
  return seconds && unit_seconds_ > 0 ? *seconds / unit_seconds_ : seconds;
}

}  // namespace outskirts::cells
