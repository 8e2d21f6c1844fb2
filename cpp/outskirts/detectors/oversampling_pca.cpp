#include "outskirts/detectors/oversampling_pca.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/leading_axis.hpp"
#include "outskirts/base/linear_algebra.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/selection.hpp"
#include "outskirts/base/spectrum.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::detectors {
namespace {

// 1 − cos, in a form that keeps the digits of a small angle.
double versine_of(double tangent) {
  if (!(tangent < 1e100)) return 1;
  const double secant = std::sqrt(1 + square(tangent));
  return square(tangent) / (secant * (secant + 1));
}

}  // namespace

OversamplingPca::OversamplingPca(RowsView rows, OversamplingOptions options, Context& context)
    : options_(options), mean_(rows.columns) {
  require(rows.columns >= 2,
          "OversamplingPCA needs at least 2 columns for its axis to turn in, but X has 1 "
          "feature(s). Use Univariate.");
  require(options.online || rows.columns <= kMaxSquareSide,
          "The exact solver takes at most 4,096 columns. Pass solver='online'.");
  if (options.online) {
    count_ = rows.rows;
    mean_ = column_means(rows, {}, context);
    Spectrum leading = leading_axis(rows, mean_, context);
    variances_ = std::move(leading.values);
    axes_ = std::move(leading.vectors);
  } else {
    covariance_ = Matrix(columns(), columns());
    learn_exactly(rows, context);
  }
  restore();
}

void OversamplingPca::restore() const {
  require(options_.ratio >= 1e-9 && options_.ratio <= 1e9, "ratio must be from 1e-9 to 1e9.");
  const std::size_t side = options_.online ? 0 : columns();
  require(columns() >= 2 && axes_.columns == columns() &&
              axes_.rows == std::max(side, std::size_t{1}) && variances_.size() == axes_.rows &&
              covariance_.rows == side && covariance_.columns == side && count_ >= 1 &&
              count_ < 1e18,
          "The principal axes' sizes disagree.");
  require_finite(mean_, "The mean");
  require_finite(covariance_.cells, "The covariance");
  require_finite(variances_, "The variances");
  require_finite(axes_);
}

void OversamplingPca::choose_ratio(RowsView rows) {
  require(!options_.online, "The online solver knows no second axis to choose a ratio by.");
  require_columns(rows, columns());
  Values squares(rows.rows);
  for (std::size_t row = 0; row < rows.rows; ++row)
    squares[row] = squared_distance(rows[row], mean_.data(), columns());
  const double lead = std::max(variances_[0] - variances_[1], variances_[0] / 20);
  const double far = quantile(std::move(squares), 0.95);
  if (far > 0) options_.ratio = std::clamp(2 * lead / far, 1e-6, 1.0);
}

// With p_i the copies' variance along axis i and g_i = λ_1 − λ_i, the leading variance rises by the
// δ at which f(δ) = Σ p_i / (δ + g_i) is 1. The new axis has the parts √p_i / (δ + g_i).
double OversamplingPca::exact_tangent(const double* centred, double* pulls) const {
  double unit = variances_[0];
  for (std::size_t i = 0; i < columns(); ++i) {
    pulls[i] = options_.ratio / (1 + options_.ratio) * square(dot(axes_[i], centred, columns()));
    unit = std::max(unit, pulls[i]);
  }
  const double per_unit = 1 / unit;
  const auto gap = [&](std::size_t i) { return (variances_[0] - variances_[i]) * per_unit; };
  for (std::size_t i = 0; i < columns(); ++i) pulls[i] *= per_unit;
  // The floor gives a row square to the axis its limit: no turn, or a right angle.
  pulls[0] = std::max(pulls[0], 1e-100);
  double rise = 0;
  for (std::size_t i = 0; i < columns(); ++i) rise = std::max(rise, pulls[i] - gap(i));
  // 1/f is concave, so Newton's steps on it climb to the root and never pass it.
  for (int steps = 0;; ++steps) {
    double f = pulls[0] / rise, across = 0;
    for (std::size_t i = 1; i < columns(); ++i) {
      const double inverse = 1 / (rise + gap(i));
      f += pulls[i] * inverse;
      across += pulls[i] * square(inverse);
    }
    const double along = pulls[0] / square(rise), step = f * (f - 1) / (along + across);
    if (!(step > 1e-14 * rise) || steps == 200) return std::sqrt(across / along);
    rise += step;
  }
}

// The new axis is λ u / ratio + y z, for the centred row z and y = u·z.
double OversamplingPca::online_tangent(const double* centred) const {
  const double along = dot(axes_[0], centred, columns());
  double across = 0;
  for (std::size_t c = 0; c < columns(); ++c) across += square(centred[c] - along * axes_[0][c]);
  return std::abs(along) * std::sqrt(across) / (variances_[0] / options_.ratio + square(along));
}

double OversamplingPca::score_row(const double* row, double* scratch) const {
  // Equal rows have no axis, and any other row would give them one.
  if (!(variances_[0] > 1e-300)) return !std::equal(mean_.begin(), mean_.end(), row);
  for (std::size_t c = 0; c < columns(); ++c) scratch[c] = row[c] - mean_[c];
  return versine_of(options_.online ? online_tangent(scratch)
                                    : exact_tangent(scratch, scratch + columns()));
}

Values OversamplingPca::score_rows(RowsView rows, Context& context) const {
  Values scores(rows.rows);
  Progress progress(context, "scoring", rows.rows);
  const std::size_t block = block_for(20.0 + axes_.cells.size());
  parallel_for(rows.rows, block, context, [&](std::size_t begin, std::size_t end) {
    Values scratch(2 * columns());
    for (std::size_t row = begin; row < end; ++row)
      scores[row] = score_row(rows[row], scratch.data());
    progress.advance(end - begin);
  });
  return scores;
}

void OversamplingPca::learn_exactly(RowsView rows, Context& context) {
  const Moments added = moments_of(rows, {}, context);
  const double share = added.weight / (count_ += added.weight);
  Values shift(columns());
  for (std::size_t c = 0; c < columns(); ++c) shift[c] = added.mean[c] - mean_[c];
  for (std::size_t a = 0; a < columns(); ++a) {
    mean_[a] += share * shift[a];
    for (std::size_t b = 0; b < columns(); ++b) {
      covariance_[a][b] = (1 - share) * (covariance_[a][b] + share * (shift[a] * shift[b])) +
                          share * added.covariance[a][b];
    }
  }
  Spectrum spectrum = symmetric_eigen(covariance_, context);
  variances_ = std::move(spectrum.values);
  axes_ = std::move(spectrum.vectors);
}

// Adds y z to Σ y_i z_i, which is kept as count * variance * axis.
void OversamplingPca::learn_online(const double* row, double* centred) {
  const double share = 1 / ++count_;
  double* axis = axes_[0];
  double largest = 0;
  for (std::size_t c = 0; c < columns(); ++c) {
    centred[c] = row[c] - mean_[c];
    mean_[c] += share * centred[c];
    largest = std::max(largest, std::abs(centred[c]));
  }
  const double pull = share * dot(axis, centred, columns());
  // Dividing by this first keeps the squares of variances in range.
  const double unit = variances_[0] + std::abs(pull) * largest;
  if (!(unit > 1e-300)) return;
  const double kept = variances_[0] / unit, added = pull / unit;
  for (std::size_t c = 0; c < columns(); ++c) axis[c] = kept * axis[c] + added * centred[c];
  const double length = std::sqrt(dot(axis, axis, columns()));
  for (std::size_t c = 0; c < columns(); ++c) axis[c] *= 1 / length;
  variances_[0] = (1 - share) * unit * length;
}

Values OversamplingPca::learn(RowsView rows, RowsView clipped, double threshold, Context& context) {
  require_columns(rows, columns());
  require(clipped.rows == rows.rows && clipped.columns == rows.columns,
          "The clipped rows must have the shape of the rows.");
  if (!options_.online) {
    Values scores = score(rows, context);
    const Indices accepted =
        indices_where(rows.rows, [&](Index row) { return scores[row] <= threshold; });
    if (!accepted.empty()) learn_exactly(gather(clipped, accepted), context);
    return scores;
  }
  Values scores(rows.rows), scratch(2 * columns());
  const std::size_t block = block_for(20.0 + 4 * columns());
  Progress progress(context, "learning", rows.rows);
  for (std::size_t begin = 0; begin < rows.rows; begin += block) {
    const std::size_t end = std::min(begin + block, rows.rows);
    for (std::size_t row = begin; row < end; ++row) {
      scores[row] = score_row(rows[row], scratch.data());
      if (scores[row] <= threshold) learn_online(clipped[row], scratch.data());
    }
    progress.advance(end - begin);
  }
  return scores;
}

CleanedFit fit_oversampling_pca(RowsView rows, const TameRows& tame, OversamplingOptions options,
                                bool chooses_ratio, double clean, Context& context) {
  require_rows(rows, 2);
  require(tame.clipped().rows == rows.rows, "The clipped rows must have the shape of the rows.");
  require(clean >= 0 && clean < 1, "clean must be 0 or more, and below 1.");
  Indices kept = all_indices(rows.rows);
  OversamplingPca model(tame.among(kept), options, context);
  if (chooses_ratio && !options.online) model.choose_ratio(rows);
  options.ratio = model.ratio();
  Values scores = model.score(rows, context);
  const auto dropped = std::min<std::size_t>(clean * rows.rows + 1e-9, rows.rows - 2);
  if (dropped > 0) {
    const double last_kept = nth_lowest(Values(scores), scores.size() - 1 - dropped);
    std::erase_if(kept, [&](Index row) { return scores[row] > last_kept; });
    model = OversamplingPca(tame.among(kept), options, context);
    scores = model.score(rows, context);
  }
  const double threshold = std::ranges::max(gather(scores, kept));
  return {std::move(model), std::move(scores), threshold};
}

}  // namespace outskirts::detectors
