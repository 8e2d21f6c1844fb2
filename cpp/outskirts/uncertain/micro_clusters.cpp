#include "outskirts/uncertain/micro_clusters.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::uncertain {
namespace {

constexpr double kNothing = -1e300;

}  // namespace

MicroClusters::MicroClusters(const Cloud& cloud, Indices columns, IndexSpan sample,
                             std::size_t most, Random random, Context& context)
    : columns_(std::move(columns)), seeds_(columns_.size()) {
  choose_seeds(cloud, sample, most, random, context);
  const std::size_t width = columns_.size();
  counts_.resize(seeds_.rows());
  means_ = variances_ = Matrix(size(), width);
  for (std::size_t row = 0; row < cloud.means.rows; ++row) {
    if (row % 4096 == 0) context.poll();
    const Point point = project(cloud.means[row]);
    const Index cluster = seeds_.nearest(point.data()).row;
    ++counts_[cluster];
    for (std::size_t c = 0; c < width; ++c) {
      means_[cluster][c] += point[c];
      variances_[cluster][c] += square(point[c]) + cloud.variances[row][columns_[c]];
    }
  }
  for (std::size_t cluster = 0; cluster < size(); ++cluster) {
    for (std::size_t c = 0; c < width; ++c) {
      const double mean = means_[cluster][c] /= counts_[cluster];
      double& variance = variances_[cluster][c];
      variance = std::max(variance / counts_[cluster] - square(mean), 0.0);
    }
  }
  restore();
}

// As in k-means++, far rows are likelier seeds, so that they do not blur a crowd's summary.
void MicroClusters::choose_seeds(const Cloud& cloud, IndexSpan sample, std::size_t most,
                                 Random& random, Context& context) {
  std::vector<Point> points;
  for (Index row : sample) points.push_back(project(cloud.means[row]));
  Values gaps(points.size(), 1e9);
  for (double total = 1; total > 0 && seeds_.rows() < most;) {
    if (seeds_.rows() % 64 == 0) context.poll();
    const Point seed = points[random.weighted(gaps)];
    seeds_.append(seed.data(), 0);
    total = 0;
    for (std::size_t i = 0; i < points.size(); ++i) {
      const double gap = squared_distance(points[i].data(), seed.data(), kMaxDimensions);
      total += gaps[i] = gap < 1e-18 ? 0 : std::min(gaps[i], gap);
    }
  }
}

void MicroClusters::restore() {
  const std::size_t width = columns_.size();
  require(width >= 1 && width <= kMaxDimensions && size() >= 1 && size() <= kMaxMicroClusters &&
              means_.rows == size() && variances_.rows == size() && means_.columns == width &&
              variances_.columns == width,
          "The micro-clusters' sizes disagree.");
  const auto all_within = [](const Values& values, double low, double high) {
    return std::ranges::all_of(values, [=](double value) { return value >= low && value <= high; });
  };
  require(all_within(counts_, 1, kMaxRows) && all_within(means_.cells, -1e3, 1e3) &&
              all_within(variances_.cells, 0, 1e6),
          "A micro-cluster holds an impossible value.");
  rows_ = sum(counts_);
  log_totals_ = {std::log(rows_), std::log(std::max(rows_ - 1, 1.0))};
  squared_bandwidth_ = std::pow(4 / ((width + 2) * rows_), 2.0 / (width + 4));
  // Each exponent is a dot product with (x, x²), which the tiles evaluate.
  panels_ = pairwise::Panels(2 * width, kNothing);
  for (std::size_t cluster = 0; cluster < size(); ++cluster) {
    const Bump bump = bump_of(counts_[cluster], means_[cluster], variances_[cluster]);
    double row[2 * kMaxDimensions];
    for (std::size_t c = 0; c < width; ++c) {
      row[2 * c] = 2 * bump.precisions[c] * bump.means[c];
      row[2 * c + 1] = -bump.precisions[c];
    }
    panels_.append(row, log2_height(bump, {}));
    bumps_.push_back(bump);
  }
}

Point MicroClusters::project(const double* row) const {
  Point point{};
  for (std::size_t c = 0; c < columns_.size(); ++c) point[c] = row[columns_[c]];
  return point;
}

MicroClusters::Bump MicroClusters::bump_of(double count, const double* means,
                                           const double* variances) const {
  Bump bump{};
  double volume = 1;
  for (std::size_t c = 0; c < columns_.size(); ++c) {
    const double variance = variances[c] + squared_bandwidth_;
    bump.means[c] = means[c];
    bump.precisions[c] = std::numbers::log2e / 2 / variance;
    volume *= 2 * std::numbers::pi * variance;
  }
  bump.height = std::log2(square(count) / volume) / 2;
  return bump;
}

double MicroClusters::log2_height(const Bump& bump, const Point& point) const {
  double height = bump.height;
  for (std::size_t c = 0; c < columns_.size(); ++c)
    height -= bump.precisions[c] * square(point[c] - bump.means[c]);
  return height;
}

MicroClusters::LeftOut MicroClusters::leave_out(const Cloud& cloud, Index row) const {
  const Point point = project(cloud.means[row]);
  const Index cluster = seeds_.nearest(point.data()).row;
  const double count = counts_[cluster], others = count - 1;
  if (others == 0) return {cluster, {kNothing, {}, {}}};
  Point means, variances;
  for (std::size_t c = 0; c < columns_.size(); ++c) {
    const double gap = point[c] - means_[cluster][c];
    const double own = cloud.variances[row][columns_[c]] + square(gap) * count / others;
    means[c] = means_[cluster][c] - gap / others;
    variances[c] = std::max((count * variances_[cluster][c] - own) / others, 0.0);
  }
  return {cluster, bump_of(others, means.data(), variances.data())};
}

void MicroClusters::log_densities(std::span<const Point> points, const LeftOut* left_out,
                                  double* ones, double* out) const {
  constexpr std::size_t kBatch = 32;
  static constexpr double kNoTerms[kBatch] = {};
  double powers[kBatch][2 * kMaxDimensions];
  const double* queries[kBatch];
  if (left_out) ones[left_out->cluster] = 0;
  for (std::size_t begin = 0; begin < points.size(); begin += kBatch) {
    const std::size_t count = std::min(kBatch, points.size() - begin);
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t c = 0; c < columns_.size(); ++c) {
        powers[i][2 * c] = points[begin + i][c];
        powers[i][2 * c + 1] = square(points[begin + i][c]);
      }
      queries[i] = powers[i];
    }
    simd::kernels().wide.weighted_sum[simd::kGaussianByDot](panels_.tile(queries, kNoTerms, count),
                                                            ones, out + begin);
  }
  if (left_out) ones[left_out->cluster] = 1;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (left_out) out[i] += std::exp2(std::max(log2_height(left_out->rest, points[i]), -500.0));
    out[i] = (out[i] > 0x1p-440 ? std::log(out[i]) : far_log_density(points[i], left_out)) -
             log_totals_[left_out != nullptr];
  }
}

// Where the tiles would underflow, the sum is taken relative to its largest term.
double MicroClusters::far_log_density(const Point& point, const LeftOut* left_out) const {
  double highest = kNothing, total = 0;
  for (Index cluster = 0; cluster < size(); ++cluster) {
    const bool own = left_out && left_out->cluster == cluster;
    const double height = log2_height(own ? left_out->rest : bumps_[cluster], point);
    if (height > highest) {
      total = total * std::exp2(std::max(highest - height, -500.0)) + 1;
      highest = height;
    } else if (height > highest - 60) {
      total += std::exp2(height - highest);
    }
  }
  return (highest + std::log2(std::max(total, 1.0))) * std::numbers::ln2;
}

}  // namespace outskirts::uncertain
