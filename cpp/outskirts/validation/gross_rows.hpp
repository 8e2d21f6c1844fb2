// Groups of rows that lie so far from the rest that no method may take them for normal.
//
// Many gross rows hide one another: they stretch the columns' scales, make a dense cluster, or fill
// the tail that a threshold comes from. So they are found without a model, where a wide gap follows
// the bulk: in a column's distances from its median, or in the rows' robust Mahalanobis distances
// (Rousseeuw and Van Driessen, 1999). The search looks at a bounded sample, and a row then costs
// O(columns²) at most.
#pragma once

#include "outskirts/base/matrix.hpp"

namespace outskirts::validation {

// Measures a row's distance from the bulk in some of its columns. Past 1, the row is gross.
struct Fence {
  Indices columns;
  Values centre;
  Matrix whitener;  // lower triangular

  // Each is NaN for a row with a blank there.
  double along(std::size_t axis, const double* row) const;
  double distance(const double* row) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("columns", columns)("centre", centre)("whitener", whitener);
  }
  void restore() const;
};

class GrossRows {
 public:
  GrossRows() = default;
  // Cells may be NaN. `counted` are the rows to go by, and `cleared` ones may vouch for their like.
  // The `skipped` columns, such as categories, have no say, unless they are among the `deviations`
  // in context.
  GrossRows(RowsView rows, IndexSpan counted, IndexSpan skipped, IndexSpan deviations,
            IndexSpan cleared, Context& context);

  // Each row's distance by the fence that it passes farthest; 0 if it passes none.
  Values distances(RowsView rows) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("fences", fences_);
  }

 private:
  std::vector<Fence> fences_;
};

}  // namespace outskirts::validation
