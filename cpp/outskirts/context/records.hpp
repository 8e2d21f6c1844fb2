// Rows as the context features read them: a few leading cells, and then the table's columns.
//
// A key's cell is a hash of its text, or a category's code. Any cell may be NaN.
#pragma once

#include <string_view>

#include "outskirts/base/matrix.hpp"

namespace outskirts::context {

enum RecordCell : Index {
  kTime,
  kLocalTime,  // as the clock on the wall showed it
  kId,         // a hash of what names the row
  kNumber,     // its place in its table, for reasons
  kLeadingCells,
};

// In place of a column. As a key, it gives all the rows one entity.
inline constexpr Index kNoColumn = ~Index{0};

// Verdicts are coded as labels are, with NaN for none.
inline constexpr double kFlag = -1;

// Hashes have 52 bits, so that a cell holds one exactly. They are part of the saved format.
double hash_of_text(std::string_view text);
// As of its lower case; NaN if the text may have other spellings, such as "07" or "Inc.", or is no
// single word of ASCII.
double hash_of_plain(std::string_view text);
// As of its decimal digits.
double hash_of_whole(std::int64_t number);
// Cells count to single precision, in which some sources deliver them.
double hash_of_cells(const double* record, IndexSpan columns);
// Of all the table's columns.
double content_of(const double* record, std::size_t cells);

// Statistics that have seen labels are kept for each of a few folds, and a row reads those that
// left out the fold of its content. So a training row never meets its own label or its copies', and
// looks just as a new row does.
inline std::size_t fold_of(double content, std::size_t folds) {
  return static_cast<std::uint64_t>(content) % folds;
}

void require_records(RowsView records, std::size_t cells);
void require_verdicts(ValueSpan verdicts, std::size_t rows);

// The rows of each key, in their own order. Those with a blank key are left out.
class KeyGroups {
 public:
  KeyGroups(RowsView records, Index key, Context& context);

  // Also leaves out the rows without a time. Equal times keep their order.
  KeyGroups in_time(RowsView records) &&;

  std::size_t size() const { return keys.size(); }
  IndexSpan operator[](std::size_t group) const {
    return IndexSpan(rows_).subspan(starts_[group], starts_[group + 1] - starts_[group]);
  }

  Values keys;
  Indices left_out;

 private:
  Indices rows_, starts_;
};

}  // namespace outskirts::context
