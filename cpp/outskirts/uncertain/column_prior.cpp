#include "outskirts/uncertain/column_prior.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/features/column_scaler.hpp"

namespace outskirts::uncertain {
namespace {

// Up to this many errors from the centre, a cell is put down to noise.
constexpr double kExplainedErrors = 3.5;
// Keeps squares, and their products with a kernel's precision, finite.
constexpr double kFarthest = 1e60;

double bounded(double value) { return std::clamp(value, -kFarthest, kFarthest); }

ColumnPrior fit_prior(const UncertainRows& rows, Index column, Context& context) {
  Matrix cells(rows.size(), 1);
  for (std::size_t row = 0; row < rows.size(); ++row) cells[row][0] = rows.values[row][column];
  const bool constant = std::ranges::min(cells.cells) == std::ranges::max(cells.cells);
  const features::ColumnScaler scaler(cells, {}, {}, context);
  const double centre = scaler.centres()[0], scale = scaler.scales()[0];
  if (constant) return {column, centre, scale, true};
  scaler.transform(cells);
  Values noise(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row)
    noise[row] = square(bounded(rows.errors[row][column] * unit_deviation(rows.shape) / scale));
  for (Index wild : scaler.clip(cells)) noise[wild] = square(kFarthest);

  double mean = 0, variance = 1;
  for (int step = 0; step < 40; ++step) {
    context.poll();
    double weights = 0, shifts = 0, squared_weights = 0, excess = 0;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const double weight = 1 / (variance + noise[row]), gap = cells[row][0] - mean;
      weights += weight;
      shifts += weight * gap;
      squared_weights += square(weight);
      excess += square(weight) * (square(gap) - noise[row]);
    }
    mean += shifts / weights;
    // A variance below its own standard error cannot be told from it.
    const double unresolved = std::min(std::sqrt(2 / squared_weights), 1.0);
    const double next = std::max({excess / squared_weights, unresolved, 1e-24});
    if (std::abs(std::exchange(variance, next) / next - 1) < 1e-6) break;
  }
  return {column, centre + mean * scale, std::max(scale * std::sqrt(variance), 1e-300), false};
}

}  // namespace

Belief ColumnPrior::belief(UncertainRow row) const {
  const double gap = bounded((row.values[column] - centre) / spread);
  const double noise = square(bounded(row.errors[column] * unit_deviation(row.shape) / spread));
  // A uniform error explains nothing past its half-width.
  const double explained = row.shape == Shape::kUniform ? 3 : square(kExplainedErrors);
  const double prior = std::max(1.0, square(gap) - explained * noise);
  const double trust = prior / (prior + noise);
  return {trust * gap, std::sqrt(trust * noise)};
}

void ColumnPrior::restore() const {
  require(std::isfinite(centre) && std::isfinite(spread) && spread > 0,
          "A column's centre or spread is impossible.");
}

std::vector<ColumnPrior> fit_priors(const UncertainRows& rows, IndexSpan columns,
                                    Context& context) {
  require_columns_exist(columns, rows.columns());
  std::vector<ColumnPrior> priors(columns.size());
  parallel_for(columns.size(), block_for(30.0 * rows.size()), context,
               [&](std::size_t begin, std::size_t end) {
                 for (std::size_t i = begin; i < end; ++i)
                   priors[i] = fit_prior(rows, columns[i], context);
               });
  return priors;
}

}  // namespace outskirts::uncertain
