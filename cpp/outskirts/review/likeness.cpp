#include "outskirts/review/likeness.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/selection.hpp"

namespace outskirts::review {

Likeness::Likeness(const Sketch& sketch, const LikenessOptions& options, std::uint64_t seed)
    : sketch_(sketch),
      options_(options),
      reference_(sketch.ranks(Random(seed, 1).sample(sketch.rows(), options.reference_rows))) {}

// Their lengths are below 1, and near it once a cell is well past the limit.
Matrix Likeness::profiles_of(IndexSpan rows) const {
  constexpr double kSoftening = 0.25;
  Matrix profiles = sketch_.whitened(rows);
  for (double& cell : profiles.cells) {
    cell -= std::clamp(cell, -options_.extreme_from, options_.extreme_from);
  }
  for (std::size_t row = 0; row < profiles.rows; ++row) {
    const double length =
        std::sqrt(dot(profiles[row], profiles[row], profiles.columns) + kSoftening);
    for (std::size_t c = 0; c < profiles.columns; ++c) profiles[row][c] /= length;
  }
  return profiles;
}

Likeness::Rows Likeness::laid_out(IndexSpan rows) const {
  const Matrix ranks = sketch_.ranks(rows), profiles = profiles_of(rows);
  Rows found;
  found.ranks_ = pairwise::DistancePanels(ranks);
  found.profiles_ = pairwise::Panels(ranks.columns);
  for (std::size_t row = 0; row < rows.size(); ++row) found.profiles_.append(profiles[row], 0);
  return found;
}

Polyline Likeness::scale_among(std::span<double> distances) const {
  const auto likeness_at = [&](double share) {
    return std::pow(options_.unit_share / (share + options_.least_share), options_.power);
  };
  // A polyline rises, so it takes minus the distance, from the farthest row to a copy.
  Values xs, ys;
  const auto add = [&](double distance, double share) {
    if (xs.empty() || -distance > xs.back()) {
      xs.push_back(-distance);
      ys.emplace_back();
    }
    ys.back() = likeness_at(share);
  };
  for (std::size_t end = distances.size(), nearer = end; nearer > 0; end = nearer, nearer /= 2) {
    add(nth_lowest(distances.first(end), nearer - 1), 1.0 * nearer / distances.size());
  }
  add(0, 0);
  return {std::move(xs), std::move(ys), 0, 1};
}

Matrix Likeness::between(IndexSpan centres, const Rows& rows, Context& context) const {
  constexpr std::size_t kBlock = 8;
  Matrix found(centres.size(), rows.size());
  if (rows.size() == 0) return found;
  parallel_for(centres.size(), kBlock, context, [&](std::size_t begin, std::size_t end) {
    const IndexSpan own = centres.subspan(begin, end - begin);
    const Matrix ranks = sketch_.ranks(own);
    Matrix around(ranks.rows, reference_.padded_rows());
    Matrix distances(ranks.rows, rows.ranks_.padded_rows()), cosines = distances;
    reference_.squared_distances(ranks, around[0]);
    rows.ranks_.squared_distances(ranks, distances[0]);
    rows.profiles_.dot_products(profiles_of(own), cosines[0]);
    for (std::size_t i = 0; i < ranks.rows; ++i) {
      const Polyline scale = scale_among({around[i], reference_.rows()});
      for (std::size_t row = 0; row < rows.size(); ++row) {
        found[begin + i][row] =
            scale.at(-distances[i][row]) +
            options_.profile_weight * square(square(std::max(cosines[i][row], 0.0)));
      }
    }
  });
  return found;
}

}  // namespace outskirts::review
