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

class NumberFormat : public Format {
 public:
  // `bare` and `percent` are what "1" and "1%" are worth. A `percent` of 0 refuses such cells.
  NumberFormat(bool decimal_comma, std::string unit, double bare, double percent);

 private:
  std::optional<double> parse(std::string_view text) const override;
  std::optional<double> in_own_unit(double value, std::string_view unit) const;

  char decimal_;
  std::string unit_;
  double bare_, percent_;
  double unit_seconds_;  // 0 unless the unit is one of time
};

}  // namespace outskirts::cells
