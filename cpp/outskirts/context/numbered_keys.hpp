// Tells a key that is written as plain numbers, such as cards 1 to 5,000, from a quantity.
//
// Keys are handed out evenly, and a key says nothing of the next one: their rows differ in number,
// or in another column, by more than chance and with no likeness between neighbours. O(rows).
#pragma once

#include "outskirts/context/records.hpp"

namespace outskirts::context {

// `others` are columns of numbers.
bool is_numbered_key(RowsView records, Index column, IndexSpan others, Context& context);

}  // namespace outskirts::context
