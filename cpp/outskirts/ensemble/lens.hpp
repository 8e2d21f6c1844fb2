// The columns that a channel looks at, and its views of them.
#pragma once

#include "outskirts/ensemble/column_order.hpp"
#include "outskirts/ensemble/views.hpp"

namespace outskirts::ensemble {

struct Lens {
  ColumnOrder order;
  Viewer viewer;

  Views look_at(RowsView rows, Context& context) const {
    return viewer.look_at(order.arranged(rows), context);
  }

  template <class Archive>
  void fields(Archive& archive) {
    archive("order", order)("viewer", viewer);
  }
};

}  // namespace outskirts::ensemble
