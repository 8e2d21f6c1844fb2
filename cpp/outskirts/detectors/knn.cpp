#include "outskirts/detectors/knn.hpp"

#include "outskirts/base/errors.hpp"
#include "outskirts/detectors/covariance_fit.hpp"
#include "outskirts/neighbors/nearest_rows.hpp"

namespace outskirts::detectors {
namespace {

using neighbors::Neighbor;

// Measures again from the whitened row `own`, by the covariance of the other rows.
void remeasure(std::span<Neighbor> found, RowsView locations, std::size_t own, std::size_t rows) {
  const double* row = locations[own];
  const double norm = dot(row, row, locations.columns);
  const Removal removal(1.0 / rows, norm);
  for (auto& [squared, location] : found) {
    const double along = norm - dot(row, locations[location], locations.columns);
    squared = removal.kept * (squared + removal.pull * square(along) / removal.shrinkage);
  }
}

}  // namespace

void KnnOptions::restore() const {
  require(k >= 1 && k <= kMaxRows, "n_neighbors must be at least 1.");
}

Fitted<Knn> Knn::fit(RowsView rows, const KnnOptions& options, Context& context) {
  options.restore();
  require_rows(rows, 2);
  Knn model;
  model.options_ = options;
  Matrix whitened;
  if (options.mahalanobis) {
    Ellipsoid shape = fit_covariance(rows, {}, context).shape;
    model.whitening_ = {std::move(shape.centre), std::move(shape.whitener)};
    rows = whitened = model.whitening_.apply(rows, context);
  }
  Indices location_of;
  model.index_ = neighbors::NeighborIndex(rows, location_of, context);
  Values scores(model.index_.size());
  model.index_.search_self({options.k + 1}, context, [&](std::size_t own, auto found) {
    if (options.mahalanobis) remeasure(found, model.index_.locations(), own, rows.rows);
    scores[own] = model.summary(found, 1);
  });
  return {std::move(model), gather(scores, location_of)};
}

void Knn::restore() const {
  require(!options_.mahalanobis ||
              (whitening_.inputs() == columns() && whitening_.outputs() == columns()),
          "The KNN model's sizes disagree.");
}

double Knn::summary(std::span<Neighbor> found, std::size_t skipped) const {
  const auto distance = neighbors::neighbor_distance(found, index_.counts(), options_.k, skipped);
  return options_.averages ? distance.mean : distance.kth;
}

Values Knn::score_rows(RowsView rows, Context& context) const {
  Matrix whitened;
  if (options_.mahalanobis) rows = whitened = whitening_.apply(rows, context);
  Values scores(rows.rows);
  index_.search(rows, {options_.k}, context,
                [&](std::size_t query, auto found) { scores[query] = summary(found, 0); });
  return scores;
}

}  // namespace outskirts::detectors
