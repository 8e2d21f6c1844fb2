// How the rows of a key follow one another, which tells readings from events and sets the windows.
// O(rows).
#pragma once

#include "outskirts/context/records.hpp"

namespace outskirts::context {

struct Pace {
  double gap = 0;         // the median; 0 if many rows share their times
  double regularity = 0;  // the share of the gaps that are about that
  // For each of the `numbers`, how much more often the key's previous row is nearer than a random
  // one of its rows than it is farther; 0 if chance explains that.
  Values leads;
};

Pace pace_of(RowsView records, Index key, IndexSpan numbers, Context& context);

}  // namespace outskirts::context
