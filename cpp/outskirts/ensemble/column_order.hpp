// An order of the columns that depends on their cells alone.
//
// Random draws and ties go by position, so with this order a table gives the same model however
// its columns are arranged, named or scaled.
#pragma once

#include "outskirts/base/matrix.hpp"

namespace outskirts::ensemble {

class ColumnOrder {
 public:
  ColumnOrder() = default;
  // It keeps the `chosen` columns alone.
  ColumnOrder(RowsView sample, IndexSpan categorical, Indices chosen);

  std::size_t columns() const { return columns_; }
  // For each place, the table's column that takes it.
  const Indices& sources() const { return sources_; }
  Indices places_of(IndexSpan columns) const;
  Matrix arranged(RowsView rows) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("columns", columns_)("sources", sources_);
  }
  void restore() const { require_rows_exist(sources_, columns_); }

 private:
  std::size_t columns_ = 0;
  Indices sources_;
};

}  // namespace outskirts::ensemble
