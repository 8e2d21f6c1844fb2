#include "outskirts/features/column_scaler.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/selection.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::features {
namespace {

constexpr double kFenceSpreads = 20;
constexpr std::size_t kSampleRows = 2001;
constexpr std::size_t kFewestGaps = 20;

// A lower order statistic: interpolating towards the largest gap would let one wild cell in.
double fence_from(Values gaps) {
  if (gaps.empty()) return 0;
  return kFenceSpreads * nth_lowest(gaps, (gaps.size() - 1) * 9 / 10);
}

}  // namespace

ColumnScaler::ColumnScaler(RowsView rows, ValueSpan weights, const ScalerOptions& options,
                           Context& context)
    : centres_(rows.columns),
      scales_(rows.columns, 1.0),
      medians_(rows.columns),
      fences_(rows.columns),
      clip_beyond_(options.standardise ? 1 : 1e4) {
  require_rows(rows, 1);
  require(weights.empty() || weights.size() == rows.rows, "Give one weight per row.");
  require_columns_exist(options.untouched, rows.columns);
  const Indices counted =
      indices_where(rows.rows, [&](Index row) { return weights.empty() || weights[row] > 0; });
  const Indices sample = gather(counted, spread_indices(counted.size(), kSampleRows));
  parallel_for(rows.columns, block_for(25.0 * sample.size()), context,
               [&](std::size_t begin, std::size_t end) {
                 for (std::size_t column = begin; column < end; ++column) {
                   const Values cells = column_values(rows, column, sample);
                   medians_[column] = quantile(cells, 0.5);
                   Values gaps = gaps_from(medians_[column], cells);
                   // A sample says too little about a column that is nearly constant.
                   if (gaps.size() < kFewestGaps)
                     gaps = gaps_from(medians_[column], column_values(rows, column, counted));
                   fences_[column] = fence_from(std::move(gaps));
                 }
               });
  if (options.standardise) measure_moments(rows, weights, context);
  for (Index column : options.untouched) {
    centres_[column] = 0;
    scales_[column] = 1;
    fences_[column] = std::numeric_limits<double>::infinity();
  }
}

void ColumnScaler::measure_moments(RowsView rows, ValueSpan weights, Context& context) {
  // Sums are taken about the median and in fences, so they neither cancel nor overflow.
  Values per_fence(columns());
  for (std::size_t c = 0; c < columns(); ++c)
    per_fence[c] = fences_[c] > 1e-300 ? 1 / fences_[c] : 0;
  const std::size_t block = std::max<std::size_t>(block_for(1.0 * columns()), 1024);
  std::vector<Matrix> partials((rows.rows + block - 1) / block, Matrix(3, columns()));
  parallel_for(rows.rows, block, context, [&](std::size_t begin, std::size_t end) {
    Matrix& sums = partials[begin / block];
    for (std::size_t row = begin; row < end; ++row) {
      const double weight = weights.empty() ? 1 : weights[row];
      for (std::size_t c = 0; c < columns(); ++c) {
        const double gap = (rows[row][c] - medians_[c]) * per_fence[c];
        if (std::abs(gap) > 1) continue;
        sums[0][c] += weight;
        sums[1][c] += weight * gap;
        sums[2][c] += weight * gap * gap;
      }
    }
  });
  Matrix sums(3, columns());
  for (const Matrix& partial : partials) {
    for (std::size_t i = 0; i < sums.cells.size(); ++i) sums.cells[i] += partial.cells[i];
  }
  for (std::size_t c = 0; c < columns(); ++c) {
    const double shift = sums[0][c] > 0 ? sums[1][c] / sums[0][c] : 0;
    const double scale = fences_[c] * std::sqrt(sums[2][c] / sums[0][c] - square(shift));
    centres_[c] = medians_[c] + fences_[c] * shift;
    scales_[c] = scale > 0 ? scale : 1;
  }
}

void ColumnScaler::restore() const {
  require(
      scales_.size() == columns() && medians_.size() == columns() && fences_.size() == columns(),
      "The scaler's sizes disagree.");
  for (std::size_t c = 0; c < columns(); ++c) {
    require(
        scales_[c] > 0 && std::isfinite(scales_[c] + centres_[c] + medians_[c]) && fences_[c] >= 0,
        "The scaler holds an impossible value.");
  }
}

void ColumnScaler::transform(Matrix& rows) const {
  require_columns(rows, columns());
  Pacer pacer;
  for (std::size_t row = 0; row < rows.rows; ++row, pacer.passed(columns())) {
    double* cells = rows[row];
    for (std::size_t c = 0; c < columns(); ++c) cells[c] = scaled(cells[c], c);
  }
}

Indices ColumnScaler::clip(Matrix& rows, const Values& centres, const Values& scales) const {
  require_columns(rows, columns());
  Values medians(columns()), fences(columns());
  for (std::size_t c = 0; c < columns(); ++c) {
    medians[c] = (medians_[c] - centres[c]) / scales[c];
    // A column that was constant has no spread to judge a cell by.
    fences[c] = fences_[c] > 0 ? fences_[c] / scales[c] : kFenceSpreads * (scales_[c] / scales[c]);
  }
  return indices_where(rows.rows, [&](Index row) {
    bool changed = false;
    for (std::size_t c = 0; c < columns(); ++c) {
      const double gap = rows[row][c] - medians[c];
      if (!(std::abs(gap) > clip_beyond_ * fences[c])) continue;
      rows[row][c] = medians[c] + std::copysign(fences[c], gap);
      changed = true;
    }
    return changed;
  });
}

}  // namespace outskirts::features
