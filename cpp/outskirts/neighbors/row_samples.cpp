#include "outskirts/neighbors/row_samples.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/aligned.hpp"
#include "outskirts/base/errors.hpp"
#include "outskirts/base/rescaling.hpp"

namespace outskirts::neighbors {
namespace {

// Squares of such cells can be summed in single precision.
constexpr double kFarthestCell = 1e15;
constexpr std::size_t kMostSamples = 1024;

}  // namespace

RowSamples::RowSamples(RowsView rows, IndexSpan picks, std::size_t count)
    : columns_(rows.columns), count_(count) {
  require_rows_exist(picks, rows.rows);
  cells_.assign(round_up(picks.size(), std::max(count, kStep)) * columns_, INFINITY);
  restore();
  for (std::size_t i = 0; i < picks.size(); ++i) {
    const std::size_t place = place_of(i);
    float* cells = &cells_[(place - place % kStep) * columns_ + place % kStep];
    for (std::size_t c = 0; c < columns_; ++c) {
      cells[c * kStep] = std::max(-kFarthestCell, std::min(rows[picks[i]][c], kFarthestCell));
    }
  }
}

void RowSamples::restore() const {
  require(count_ > 0 && count_ <= kMostSamples && count_ % kStep == 0,
          "The number of samples must be a multiple of 16, up to 1,024.");
  require(columns_ > 0 && layers() > 0 && layers() * count_ * columns_ == cells_.size(),
          "The samples' sizes disagree.");
}

std::size_t RowSamples::place_of(std::size_t pick) const {
  const std::size_t sample = pick % count_, layer = pick / count_;
  return (sample / kStep * layers() + layer) * kStep + sample % kStep;
}

std::vector<float> RowSamples::nearest(GridView queries, const Exclusion& exclusion) const {
  require_columns(shape_of(queries), columns_);
  // An odd number of cache lines, as in a ColumnMatrix.
  const std::size_t stride =
      queries.rows < kStep ? queries.rows : round_up(queries.rows, kStep) | kStep;
  AlignedVector<float> cells(stride * columns_);
  for (std::size_t c = 0; c < columns_ && queries.rows > 0; ++c) {
    rescale_column(queries, c, 0, 1, kFarthestCell, &cells[c * stride]);
  }
  std::vector<float> squares(queries.rows * count_);
  const bool excludes = !exclusion.of_queries.empty();
  Indices tags(excludes ? layers() * count_ : 0);
  for (std::size_t i = 0; excludes && i < exclusion.of_picks.size(); ++i) {
    tags[place_of(i)] = exclusion.of_picks[i];
  }
  for (std::size_t first = 0; first < count_ && queries.rows > 0; first += kStep) {
    simd::kernels().nearest_by_lane({.queries = cells.data(),
                                     .query_count = queries.rows,
                                     .query_stride = stride,
                                     .columns = columns_,
                                     .cells = &cells_[first * layers() * columns_],
                                     .layers = layers(),
                                     .query_tags = excludes ? exclusion.of_queries.data() : nullptr,
                                     .row_tags = excludes ? &tags[first * layers()] : nullptr,
                                     .out = &squares[first],
                                     .out_stride = count_});
  }
  return squares;
}

}  // namespace outskirts::neighbors
