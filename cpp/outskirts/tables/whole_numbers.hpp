// Whether a column of whole numbers holds quantities or names, from their pattern and a hint from
// the column's name. O(rows).
#pragma once

#include <string_view>

#include "outskirts/base/matrix.hpp"

namespace outskirts::tables {

struct Guess {
  const char* role;        // "number", "category" or "identifier"
  const char* doubt = "";  // what else the column may be, where its cells cannot settle that
};

// `values` are the filled cells in the rows' order. The hint is "code", "numbering" (a code or a
// count), "position" (a row's, or a quantity such as a price index), "quantity", or any other word.
Guess guess_from_values(ValueSpan values, std::string_view hint);

}  // namespace outskirts::tables
