#include "outskirts/detectors/convex_peeling.hpp"

#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::detectors {
namespace {

using pairwise::AffineMap;

constexpr std::size_t kMostPlanes = 10'000, kSampleRows = 2001;

// The columns' medians map to zero, and each output's typical size is 1.
AffineMap choose_projection(RowsView rows, const PeelingOptions& options, Context& context) {
  Random random(options.seed);
  Matrix axes(rows.columns > 2 ? 2 * options.planes : 2, rows.columns);
  if (rows.columns > 2) {
    for (double& cell : axes.cells) cell = random.normal();
  } else {
    for (std::size_t c = 0; c < rows.columns; ++c) axes[c][c] = 1;
  }
  const Matrix sample = gather(rows, random.sample(rows.rows, kSampleRows));
  const Indices all = all_indices(sample.rows);
  Values medians(rows.columns);
  for (std::size_t c = 0; c < rows.columns; ++c, context.poll()) {
    medians[c] = quantile(column_values(sample, c, all), 0.5);
  }
  const Matrix images = AffineMap(medians, axes).apply(sample, context);
  for (std::size_t axis = 0; axis < axes.rows; ++axis) {
    Values gaps = column_values(images, axis, all);
    std::erase(gaps, 0.0);
    for (double& gap : gaps) gap = std::abs(gap);
    const double spread = quantile(gaps, 0.5);
    for (double& cell : std::span(axes[axis], axes.columns)) cell /= spread > 1e-300 ? spread : 1;
  }
  return {std::move(medians), std::move(axes)};
}

ConvexLayers peel(const AffineMap& projection, std::size_t plane, RowsView rows, Context& context) {
  const Matrix axes(RowsView(projection.matrix()).slice(2 * plane, 2 * plane + 2));
  const Matrix images = AffineMap(projection.origin(), axes).apply(rows, context);
  std::vector<Point> points(rows.rows);
  for (std::size_t row = 0; row < rows.rows; ++row) points[row] = {images[row][0], images[row][1]};
  return {std::move(points), context};
}

}  // namespace

Fitted<ConvexPeeling> ConvexPeeling::fit(RowsView rows, const PeelingOptions& options,
                                         Values& depths, Context& context) {
  require_rows(rows, 2);
  require(options.planes >= 1 && options.planes <= kMostPlanes,
          "n_projections must be from 1 to 10,000.");
  require(options.rows_per_plane >= 2, "max_samples must be at least 2.");
  ConvexPeeling model;
  model.projection_ = choose_projection(rows, options, context);
  model.planes_.resize(model.projection_.outputs() / 2);
  const std::size_t most = rows.columns > 2 ? options.rows_per_plane : rows.rows;
  parallel_for(model.planes_.size(), 1, context, [&](std::size_t plane, std::size_t) {
    const Matrix sample = gather(rows, Random(options.seed, 1 + plane).sample(rows.rows, most));
    model.planes_[plane] = peel(model.projection_, plane, sample, context);
  });
  depths.assign(rows.rows, 0);
  Values scores = model.scores_of(rows, depths.data(), context);
  return {std::move(model), std::move(scores)};
}

void ConvexPeeling::restore() const {
  require(!planes_.empty() && projection_.outputs() == 2 * planes_.size(),
          "The peeling model's sizes disagree.");
}

Values ConvexPeeling::score_rows(RowsView rows, Context& context) const {
  return scores_of(rows, nullptr, context);
}

Values ConvexPeeling::scores_of(RowsView rows, double* depths, Context& context) const {
  Values scores(rows.rows);
  Progress progress(context, "scoring", rows.rows);
  parallel_for(rows.rows, 512, context, [&](std::size_t begin, std::size_t end) {
    const Matrix images = projection_.apply(rows.slice(begin, end), context);
    for (std::size_t plane = 0; plane < planes_.size(); ++plane, context.poll()) {
      for (std::size_t row = begin; row < end; ++row) {
        const Point point{images[row - begin][2 * plane], images[row - begin][2 * plane + 1]};
        const double depth = planes_[plane].depth(point);
        const double radius = std::sqrt(square(point.x) + square(point.y));
        scores[row] -= std::log((depth + 1 / (1 + radius)) / (columns() > 2 ? 1 + radius : 1));
        if (depths) depths[row] += depth;
      }
    }
    for (std::size_t row = begin; row < end; ++row) {
      scores[row] /= planes_.size();
      if (depths) depths[row] /= planes_.size();
    }
    progress.advance(end - begin);
  });
  return scores;
}

}  // namespace outskirts::detectors
