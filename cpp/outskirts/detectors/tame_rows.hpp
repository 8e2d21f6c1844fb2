// The rows that principal axes are learnt from.
//
// Even when clipped, one wild cell can hold more variance than the rest of its column and turn an
// axis its way. So can a small, far group. Such rows are left out, unless they are most of the
// rows; distances are judged only between standardised columns.
#pragma once

#include "outskirts/base/matrix.hpp"

namespace outskirts::detectors {

class TameRows {
 public:
  // `wild` lists the rows that clipping changed.
  TameRows(RowsView clipped, IndexSpan wild, bool standardised);

  RowsView clipped() const { return clipped_; }
  Matrix among(const Indices& picks) const;

 private:
  RowsView clipped_;
  std::vector<bool> is_wild_;
};

}  // namespace outskirts::detectors
