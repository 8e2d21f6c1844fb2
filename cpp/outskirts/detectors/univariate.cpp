#include "outskirts/detectors/univariate.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/detectors/ellipsoid.hpp"

namespace outskirts::detectors {
namespace {

constexpr double kNormalQuartile = 0.6744897501960817;

}  // namespace

Univariate::Univariate(RowsView rows, ColumnTest test, Context& context)
    : lows_(rows.columns), highs_(rows.columns), scales_(rows.columns) {
  require_rows(rows, 3);
  const Indices all = all_indices(rows.rows);
  Progress progress(context, "measuring columns", columns());
  parallel_for(columns(), block_for(20.0 * rows.rows), context,
               [&](std::size_t begin, std::size_t end) {
                 for (std::size_t c = begin; c < end; ++c) {
                   measure(c, column_values(rows, c, all), test);
                   progress.advance();
                 }
               });
  Values varying = scales_;
  std::erase(varying, 0.0);
  const double typical = varying.empty() ? 1 : quantile(varying, 0.5);
  std::ranges::replace(scales_, 0.0, std::max(std::sqrt(kLeastVarianceShare) * typical, 1e-300));
}

void Univariate::measure(std::size_t column, Values cells, ColumnTest test) {
  const double count = cells.size();
  const double origin = test == ColumnTest::kGrubbs ? cells[0] : quantile(cells, 0.5);
  for (double& cell : cells) cell -= origin;
  double low = 0, high = 0, scale = 0;
  if (test == ColumnTest::kGrubbs) {
    low = high = mean(cells);
    scale = deviation(cells) * std::sqrt(count / (count - 1));
  } else {
    if (test == ColumnTest::kBoxPlot) {
      low = quantile(cells, 0.25);
      high = quantile(cells, 0.75);
    }
    for (double& cell : cells) cell = std::abs(cell);
    scale = test == ColumnTest::kBoxPlot ? high - low : quantile(cells, 0.5) / kNormalQuartile;
    // Most cells are equal. The mean distance from the median then stands in, scaled to agree
    // for normal data.
    if (scale == 0) {
      scale = mean(cells) * std::sqrt(std::numbers::pi / 2) *
              (test == ColumnTest::kBoxPlot ? 2 * kNormalQuartile : 1);
    }
  }
  lows_[column] = origin + low;
  highs_[column] = origin + high;
  scales_[column] = std::min(scale, 4 * kMaxMagnitude);
}

void Univariate::restore() const {
  require(columns() > 0 && lows_.size() == columns() && highs_.size() == columns(),
          "The column tests' sizes disagree.");
  for (std::size_t c = 0; c < columns(); ++c) {
    require(scales_[c] > 0 && std::isfinite(lows_[c] + highs_[c] + scales_[c]),
            "A column test holds an impossible value.");
  }
}

Values Univariate::score_rows(RowsView rows, Context& context) const {
  Values scores(rows.rows);
  parallel_for(rows.rows, block_for(1.0 * columns()), context,
               [&](std::size_t begin, std::size_t end) {
                 for (std::size_t row = begin; row < end; ++row) {
                   const double* cells = rows[row];
                   double worst = -simd::kLargestNorm;
                   for (std::size_t c = 0; c < columns(); ++c) {
                     const double beyond = std::max(lows_[c] - cells[c], cells[c] - highs_[c]);
                     worst = std::max(worst, beyond / scales_[c]);
                   }
                   scores[row] = std::min(worst, simd::kLargestNorm);
                 }
               });
  return scores;
}

Values left_out_grubbs(ValueSpan statistics) {
  const double count = statistics.size();
  require(count >= 3, "Grubbs's test needs at least 3 rows.");
  Values scores;
  for (double statistic : statistics) {
    const double distance = square(statistic) * count / (count - 1);
    const double after = Removal(1 / count, distance).distance_after(distance);
    scores.push_back(std::sqrt(after * (count - 2) / (count - 1)));
  }
  return scores;
}

}  // namespace outskirts::detectors
