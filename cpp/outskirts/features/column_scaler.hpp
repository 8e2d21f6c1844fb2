// Standardising columns in a way that wild cells cannot wreck.
//
// A cell is wild if it is over 20 times as far from the median as nine in ten of the cells that
// differ from it. The mean and deviation leave wild cells out. O(rows * columns).
#pragma once

#include "outskirts/base/context.hpp"
#include "outskirts/base/matrix.hpp"

namespace outskirts::features {

struct ScalerOptions {
  bool standardise = true;  // if not, cells stay as given and only clipping remains
  Indices untouched;        // columns that are neither scaled nor clipped
};

class ColumnScaler {
 public:
  ColumnScaler() = default;
  // Empty weights mean 1. Rows of zero weight have no effect.
  ColumnScaler(RowsView rows, ValueSpan weights, const ScalerOptions& options, Context& context);

  std::size_t columns() const { return centres_.size(); }
  const Values& centres() const { return centres_; }
  const Values& scales() const { return scales_; }

  double scaled(double cell, std::size_t column) const {
    return within_max_magnitude((cell - centres_[column]) / scales_[column]);
  }
  void transform(Matrix& rows) const;
  // Pulls the wild cells of transformed rows in to the fence, and returns the rows it changed.
  // Without standardising, only cells a further 10,000 times out are moved.
  Indices clip(Matrix& rows) const { return clip(rows, centres_, scales_); }
  // The same for rows in their own units.
  Indices clip_as_given(Matrix& rows) const {
    return clip(rows, Values(columns(), 0.0), Values(columns(), 1.0));
  }

  template <class Archive>
  void fields(Archive& archive) {
    archive("centres", centres_)("scales", scales_)("medians", medians_)("fences", fences_);
    archive("clip_beyond", clip_beyond_);
  }
  void restore() const;

 private:
  void measure_moments(RowsView rows, ValueSpan weights, Context& context);
  Indices clip(Matrix& rows, const Values& centres, const Values& scales) const;

  Values centres_, scales_;
  Values medians_, fences_;  // in the columns' own units
  double clip_beyond_ = 1;   // in fences
};

}  // namespace outskirts::features
