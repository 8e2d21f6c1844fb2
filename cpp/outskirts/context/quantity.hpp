// A number that is compared with its key's usual: a column, or the ratio of two.
#pragma once

#include <cmath>

#include "outskirts/context/records.hpp"

namespace outskirts::context {

struct Quantity {
  Index column = 0, divisor = kNoColumn;
  // Above 0, the quantity is an amount. Its level is the log of its size, which stays about flat
  // below this.
  double knee = 0;
  double spread = 1;     // of the levels within a key, as a deviation
  double narrowing = 1;  // that, as a share of their spread in the whole table

  bool is_amount() const { return knee > 0; }
  double value(const double* record) const {
    if (divisor == kNoColumn) return record[column];
    const double ratio = record[divisor] > 0 ? record[column] / record[divisor] : NAN;
    return std::isnan(ratio) ? ratio : within_max_magnitude(ratio);
  }
  double level(double value) const {
    return is_amount() ? std::log(std::abs(value) + knee) : value;
  }
  double value_at(double level) const {
    return is_amount() ? std::max(std::exp(level) - knee, 0.0) : level;
  }

  void require_within(std::size_t cells) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("column", column)("divisor", divisor)("knee", knee)("spread", spread);
    archive("narrowing", narrowing);
  }
};

// Each of the `numbers` that varies, and each ratio of two that a key holds far steadier than
// either part. The one that the key narrows most comes first; of columns that nearly copy one
// another, only one. It compares a bounded number of pairs of rows.
std::vector<Quantity> quantities_by(RowsView records, Index key, IndexSpan numbers,
                                    Context& context);

}  // namespace outskirts::context
