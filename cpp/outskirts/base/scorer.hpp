// What every fitted detector is: an immutable function from rows to outlier scores.
#pragma once

#include "outskirts/base/context.hpp"
#include "outskirts/base/grid.hpp"

namespace outskirts {

class Scorer {
 public:
  virtual ~Scorer() = default;
  virtual std::size_t columns() const = 0;

  // Higher is more outlying. A row's score does not depend on the rows scored with it.
  Values score(RowsView rows, Context& context) const {
    require_columns(rows, columns());
    return rows.rows == 0 ? Values() : score_rows(rows, context);
  }

 private:
  virtual Values score_rows(RowsView rows, Context& context) const = 0;
};

// One that reads its rows in either layout.
class GridScorer : public Scorer {
 public:
  virtual Values score_grid(GridView rows, Context& context) const = 0;

 private:
  Values score_rows(RowsView rows, Context& context) const final {
    return score_grid(rows, context);
  }
};

template <class Model>
struct Fitted {
  Model model;
  Values training_scores;
};

}  // namespace outskirts
