// Numbers as people write them: 1,234.5 or 1.234,5 or (12) or $40 or 15 kg or <2.
#pragma once

#include <string>

#include "outskirts/cells/format.hpp"

namespace outskirts::cells {

// The parts of a number's text, which they point into.
struct WrittenNumber {
  std::string_view digits;  // with their marks
  std::string_view unit;
  int power = 0;
  bool negative = false;
  bool censored = false;  // the true value lies at this bound or beyond it

  // Correctly rounded. Nothing, if this decimal mark cannot be the one.
  std::optional<double> value(char decimal) const;
  std::optional<double> value_preferring(char decimal) const;
};

std::optional<WrittenNumber> parse_number(std::string_view text);

// 1 or -1 for "inf", "-Infinity" and the like, and otherwise 0.
int sign_of_infinity(std::string_view text);

struct NumberNotation {
  bool decimal_comma = false;
  std::string unit;
  double bare = 1, percent = 1;  // what "1" and "1%" are worth; a `percent` of 0 refuses such cells
  bool converts_units = false;   // beyond those of time
  bool reads_infinite = false;   // as kMaxMagnitude
};

class NumberFormat : public Format {
 public:
  explicit NumberFormat(NumberNotation notation);

 private:
  std::optional<double> parse(std::string_view text) const override;
  std::optional<double> in_own_unit(double value, std::string_view unit) const;

  NumberNotation own_;
  char decimal_;
  double unit_seconds_;  // 0 unless the unit is one of time
};

}  // namespace outskirts::cells
