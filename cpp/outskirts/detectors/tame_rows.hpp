// The rows that principal axes are learnt from.
//
// Even when clipped, one wild cell can hold more variance than the rest of its column and turn an
// axis its way. So its row is left out, unless that would leave out most rows.
#pragma once

#include "outskirts/base/matrix.hpp"

namespace outskirts::detectors {

class TameRows {
 public:
  // `wild` lists the rows that clipping changed.
  TameRows(RowsView clipped, IndexSpan wild) : clipped_(clipped), is_wild_(clipped.rows) {
    require_rows_exist(wild, clipped.rows);
    for (Index row : wild) is_wild_[row] = true;
  }

  RowsView clipped() const { return clipped_; }
  Matrix among(const Indices& picks) const {
    Indices tame = picks;
    std::erase_if(tame, [&](Index row) { return is_wild_[row]; });
    return gather(clipped_, 2 * tame.size() > picks.size() ? tame : picks);
  }

 private:
  RowsView clipped_;
  std::vector<bool> is_wild_;
};

}  // namespace outskirts::detectors
