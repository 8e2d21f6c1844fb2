// How the training rows were spread over each column, to tell which columns have moved since.
//
// A column is a list of ranges, each with its share of the rows: below and above a few quantiles,
// each common category, and blank or filled. A share has grown by the change in 2 asin √share
// (Cohen's h), whose sampling error is the same in the middle as in the tails. Both steps look at a
// bounded sample.
#pragma once

#include "outskirts/base/matrix.hpp"

namespace outskirts::validation {

// The rows whose cell lies strictly between the ends. Ends of NaN stand for a blank.
struct Shift {
  Index column;
  double low, high;
  double before, now;  // the share of the rows
  double size;
};

class ColumnShares {
 public:
  ColumnShares() = default;
  // Cells may be NaN. The `skipped` columns are bound to move.
  ColumnShares(RowsView rows, IndexSpan categorical, IndexSpan skipped, Context& context);

  // For each column that has moved by more than chance and a trifle, the range that has gained
  // most. The largest comes first.
  std::vector<Shift> shifts(RowsView rows, Context& context) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("rows", rows_)("columns", columns_)("lows", lows_)("highs", highs_)("shares", shares_);
  }
  void restore() const;

 private:
  double rows_ = 1;
  Indices columns_;  // ascending, with one entry for each range
  Values lows_, highs_, shares_;
};

}  // namespace outskirts::validation
