#include "outskirts/migrations/version_1/members.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/polyline.hpp"

namespace outskirts::version_1 {
namespace {

constexpr double kFarthestCell = 100;
constexpr std::size_t kSamples = 32, kQueries = 16;

}  // namespace

void Viewer::restore() const {
  require(columns() > 0 && medians_.size() == columns() && factors_.size() == columns(),
          "The detector's views disagree in size.");
}

Views Viewer::look_at(RowsView prepared, Context& context) const {
  require_columns(prepared, columns());
  Matrix compressed(prepared.rows, columns());
  for (std::size_t row = 0; row < prepared.rows; ++row) {
    for (std::size_t c = 0; c < columns(); ++c) {
      const double cell = prepared[row][c];
      compressed[row][c] =
          draws_in_ ? drawn_in(std::clamp(cell, -kFarthestCell, kFarthestCell)) * factors_[c]
                    : cell - medians_[c];
    }
  }
  Matrix whitened = whitening_.apply(compressed, context);
  return {prepared, std::move(compressed), std::move(whitened)};
}

void Distance::restore() {
  require(references_.rows > 0 && references_.rows % kSamples == 0 && references_.columns > 0,
          "The neighbour samples' sizes disagree.");
  panels_ = pairwise::DistancePanels(references_);
}

Values Distance::score(RowsView rows) const {
  require_columns(rows, references_.columns);
  Values means(rows.rows);
  Matrix squares(std::min(rows.rows, kQueries), panels_.padded_rows());
  for (std::size_t row = 0; row < rows.rows; ++row) {
    double* own = squares[row % kQueries];
    if (row % kQueries == 0) {
      panels_.squared_distances(rows.slice(row, std::min(row + kQueries, rows.rows)), own);
    }
    for (std::size_t first = kSamples; first < references_.rows; first += kSamples) {
      for (std::size_t i = 0; i < kSamples; ++i) own[i] = std::min(own[i], own[first + i]);
    }
    for (std::size_t i = 0; i < kSamples; ++i) means[row] += std::sqrt(own[i]) / kSamples;
  }
  return means;
}

MemberScores UnsupervisedMembers::score(const Views& views, Context& context) const {
  const Values lengths = features::lengths_of(views.whitened);
  return {isolation_.score(views.compressed, context), distance_.score(views.prepared), lengths};
}

void SupervisedMembers::restore() const {
  require_columns_exist(relevant_, direction_.size());
  require(stretches_.size() == relevant_.size(), "The detector's members disagree in size.");
}

Values SupervisedMembers::beyond_spheres(RowsView relevant, Context& context) const {
  Values means(relevant.rows);
  for (const Spheres& spheres : svdd_) {
    for (const Sphere& sphere : spheres.folds) {
      const Values scores = sphere.model.score(relevant, context);
      for (std::size_t row = 0; row < means.size(); ++row) {
        means[row] += (scores[row] - sphere.squared_radius) / spheres.folds.size();
      }
    }
  }
  return means;
}

MemberScores SupervisedMembers::score(const Views& views, Context& context) const {
  const auto& [prepared, compressed, whitened] = views;
  const std::size_t columns = direction_.size();
  require_columns(whitened, columns);
  Matrix both(prepared.rows, 2 * columns), relevant(prepared.rows, relevant_.size());
  Values projections(prepared.rows);
  for (std::size_t row = 0; row < prepared.rows; ++row) {
    std::copy_n(whitened[row], columns, std::copy_n(compressed[row], columns, both[row]));
    for (std::size_t i = 0; i < relevant_.size(); ++i) {
      relevant[row][i] = compressed[row][relevant_[i]] * stretches_[i];
    }
    projections[row] = dot(whitened[row], direction_.data(), columns);
  }
  return {small_trees_.score(both, context), deep_trees_.score(compressed, context), projections,
          distance_.score(relevant), beyond_spheres(relevant, context)};
}

}  // namespace outskirts::version_1
