// Lines of separated text, made fit for Arrow's parser. O(bytes).
//
// That parser takes rows of one length only, gives no line numbers, takes a quote after a space for
// text, and lets a quote that is never closed swallow the rows below it. So this pass finds where
// each row ends, drops the spaces before its cells, and fills it up to the length of the longest.
#pragma once

#include <string>

#include "outskirts/cells/format.hpp"

namespace outskirts::tables {

struct Dialect {
  std::string separator;  // one character in UTF-8. A run of spaces counts as one.
  char quote = '"';
  bool escapes = false;     // whether a backslash comes before a quote inside a cell
  bool spans_lines = true;  // whether a quoted cell may hold line breaks
};

// Lines are named by their positions among those given.
struct EvenRows {
  std::string text;
  char separator;  // in `text`
  std::size_t width = 1;
  Indices first_lines, counts;  // of each row: where it starts, and how many cells it came with
  // Left out: rows with a quote that is not properly closed, and those with too many cells.
  Indices misquoted, too_wide;
  std::size_t unfinished;  // from this line on, a row is still open
};

// Blank cells at a row's end do not count towards `most_cells`.
EvenRows even_rows(const cells::Texts& lines, const Dialect& dialect, std::size_t most_cells);

}  // namespace outskirts::tables
