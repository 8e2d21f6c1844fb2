#include "outskirts/detectors/hybrid/views.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::detectors::hybrid {
namespace {

// Cells beyond this many deviations look alike here; the distance member still tells them apart.
constexpr double kFarthestCell = 100;

// asinh, at a third of the cost: an absolute error of 1e-16 is of no concern.
double draw_in(double cell) {
  const double size = std::min(std::abs(cell), kFarthestCell);
  return std::copysign(std::log(size + std::sqrt(size * size + 1)), cell);
}

}  // namespace

Matrix Views::both() const {
  Matrix joined(tamed.rows, 2 * tamed.columns);
  for (std::size_t row = 0; row < tamed.rows; ++row) {
    std::copy_n(whitened[row], tamed.columns, std::copy_n(tamed[row], tamed.columns, joined[row]));
  }
  return joined;
}

Viewer::Viewer(const features::Preparation& preparation, RowsView sample, Values& influences,
               Context& context)
    : tames_(preparation.standardises()),
      medians_(rough_medians(sample)),
      factors_(sample.columns, 1.0) {
  Matrix tamed = tame(sample, context);
  if (tames_) {
    const std::vector<bool> is_derived = column_mask(preparation.derived(), sample.columns);
    const Indices rows = all_indices(sample.rows);
    for (std::size_t c = 0; c < sample.columns; ++c) {
      const double spread = deviation(column_values(tamed, c, rows));
      if (!is_derived[c] && spread > 1e-3) factors_[c] = 1 / spread;
      for (Index row : rows) tamed[row][c] *= factors_[c];
    }
  } else {
    features::ColumnScaler(tamed, {}, {.standardise = false, .untouched = {}}, context).clip(tamed);
  }
  whitening_ = features::Whitening(tamed, influences, context);
}

void Viewer::restore() const {
  require(columns() > 0 && medians_.size() == columns() && factors_.size() == columns(),
          "The detector's views disagree in size.");
}

Matrix Viewer::tame(RowsView prepared, Context& context) const {
  Matrix tamed(prepared.rows, prepared.columns);
  parallel_for(tamed.rows, block_for(8.0 * tamed.columns), context,
               [&](std::size_t begin, std::size_t end) {
                 for (std::size_t row = begin; row < end; ++row) {
                   for (std::size_t c = 0; c < tamed.columns; ++c) {
                     const double cell = prepared[row][c];
                     if (cell == 0 && tames_) continue;  // as most indicator cells are
                     tamed[row][c] = tames_ ? draw_in(cell) * factors_[c] : cell - medians_[c];
                   }
                 }
               });
  return tamed;
}

Views Viewer::look_at(RowsView prepared, Context& context) const {
  require_columns(prepared, columns());
  Matrix tamed = tame(prepared, context), whitened = whitening_.apply(tamed, context);
  return {prepared, std::move(tamed), std::move(whitened)};
}

}  // namespace outskirts::detectors::hybrid
