// What a column's cells are written as, by their weight. O(cells).
//
// "1,250" and "03/04/2024" have two readings each: with a decimal point or a decimal comma, and
// with the day or the month first. The cells that allow only one are votes for it.
#pragma once

#include <array>
#include <string>

#include "outskirts/base/matrix.hpp"

namespace outskirts::tables {

struct CountedCell {
  std::string text;  // trimmed, and not blank
  std::size_t count = 0;
  bool is_typed = false;  // it came as a number, and so says nothing about notation
};

struct Evidence {
  std::size_t size = 0;  // of the column's sample
  std::array<std::size_t, 2> votes{};
  std::size_t doubtful = 0;  // the cells whose value depends on the outcome
  std::string example;       // of those
};

struct Census {
  explicit Census(std::span<const CountedCell> cells);

  std::string role = "category";  // or "number", "date" or "time"
  std::string unit;               // that most of the numbers carry
  std::size_t size = 0, numbers = 0;
  bool is_digits = true;   // the numbers have no marks, as codes have none
  bool is_padded = false;  // they have one width, filled up with zeros
  Evidence decimal, order;
  // One for each cell: the numbers without a unit, those in percent, and the dates.
  Values bare, percents, dates;
};

}  // namespace outskirts::tables
