#include "outskirts/base/linear_algebra.hpp"

#include <Eigen/Core>
#include <Eigen/Householder>
#include <Eigen/Jacobi>
#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
// Below this side a whole factorisation takes a few milliseconds, and need not read the clock.
constexpr Eigen::Index kPollingSide = 128;

// Eigen is column-major, so these see the transpose: each of our rows is a column.
auto transposed(RowsView rows) {
  return Eigen::Map<const MatrixXd>(rows.data, rows.columns, rows.rows);
}
auto transposed(Matrix& matrix) {
  return Eigen::Map<MatrixXd>(matrix.cells.data(), matrix.columns, matrix.rows);
}

void require_square(const Matrix& matrix) {
  require(matrix.rows == matrix.columns, "The matrix must be square.");
  require_square_fits(matrix.rows);
  for (double cell : matrix.cells) {
    require(std::isfinite(cell), "X's values are too large to square. Rescale them.");
  }
}

double total_weight(RowsView rows, ValueSpan weights) {
  require(weights.empty() || weights.size() == rows.rows, "Give one weight per row.");
  for (double weight : weights) require(weight >= 0, "Weights must not be negative.");
  return weights.empty() ? static_cast<double>(rows.rows) : sum(weights);
}

// Eigen's own solver is about as fast, but cannot be interrupted: Ctrl-C would wait 0.9 s at 1,024
// columns and 7 s at 2,048. So this one is assembled from its parts.
class Diagonaliser {
 public:
  Diagonaliser(MatrixXd matrix, Context& context)
      : side_(matrix.rows()),
        diagonal_(side_),
        beside_(side_),
        basis_(MatrixXd::Identity(side_, side_)),
        context_(context) {
    reduce(matrix);
    const double negligible =
        kEpsilon * std::max(diagonal_.cwiseAbs().maxCoeff(), beside_.cwiseAbs().maxCoeff());
    for (Eigen::Index last = side_ - 1, steps = 0; last > 0;) {
      Eigen::Index first = last;
      while (first > 0 && std::abs(beside_[first - 1]) > negligible) --first;
      if (first == last) {
        --last;
        continue;
      }
      require(++steps <= 100 * side_, "The eigenvalues did not converge. Rescale the columns.");
      qr_step(first, last);
      poll();
    }
  }

  const VectorXd& values() const { return diagonal_; }
  const MatrixXd& vectors() const { return basis_; }

 private:
  void poll() {
    if (side_ > kPollingSide) context_.poll();
  }

  void reduce(MatrixXd& matrix) {
    VectorXd factors(side_), work(side_);
    beside_.setZero();
    for (Eigen::Index i = 0; i + 1 < side_; ++i, poll()) {
      const Eigen::Index rest = side_ - i - 1;
      auto mirror = matrix.col(i).tail(rest);
      mirror.makeHouseholderInPlace(factors[i], beside_[i]);
      mirror[0] = 1;
      auto corner = matrix.bottomRightCorner(rest, rest);
      auto image = work.head(rest);
      image.noalias() = corner.selfadjointView<Eigen::Lower>() * mirror;
      image *= factors[i];
      image -= (factors[i] / 2 * image.dot(mirror)) * mirror;
      corner.selfadjointView<Eigen::Lower>().rankUpdate(mirror, image, -1);
    }
    diagonal_ = matrix.diagonal();
    for (Eigen::Index i = side_ - 2; i >= 0; --i, poll()) {
      const Eigen::Index rest = side_ - i - 1;
      const auto mirror = matrix.col(i).tail(rest);
      for (Eigen::Index c = i + 1; c < side_; ++c) {
        auto column = basis_.col(c).tail(rest);
        column -= (factors[i] * column.dot(mirror)) * mirror;
      }
    }
  }

  // Chases the bulge of one Wilkinson shift down the unreduced block [first, last].
  void qr_step(Eigen::Index first, Eigen::Index last) {
    const double half_gap = (diagonal_[last - 1] - diagonal_[last]) / 2, link = beside_[last - 1];
    const double root = std::copysign(std::hypot(half_gap, link), half_gap);
    double x = diagonal_[first] - diagonal_[last] + link * link / (half_gap + root);
    double bulge = beside_[first];
    for (Eigen::Index k = first; k < last; ++k) {
      Eigen::JacobiRotation<double> rotation;
      rotation.makeGivens(x, bulge);
      const double c = rotation.c(), s = rotation.s();
      const double a = diagonal_[k], b = beside_[k], d = diagonal_[k + 1];
      if (k > first) beside_[k - 1] = c * x - s * bulge;
      diagonal_[k] = c * c * a - 2 * c * s * b + s * s * d;
      diagonal_[k + 1] = s * s * a + 2 * c * s * b + c * c * d;
      x = beside_[k] = c * s * (a - d) + (c * c - s * s) * b;
      if (k + 1 < last) {
        bulge = -s * beside_[k + 1];
        beside_[k + 1] *= c;
      }
      basis_.applyOnTheRight(k, k + 1, rotation);
    }
  }

  Eigen::Index side_;
  VectorXd diagonal_, beside_;
  MatrixXd basis_;
  Context& context_;
};

}  // namespace

void require_square_fits(std::size_t columns) {
  if (columns <= kMaxSquareSide) return;
  throw InvalidInput("X has " + std::to_string(columns) + " columns, but a covariance takes " +
                     std::to_string(kMaxSquareSide) +
                     " at most. Drop columns, or use IsolationForest or KNN.");
}

void Moments::restore() const {
  require(weight >= 0 && std::isfinite(weight) && covariance.rows == mean.size() &&
              covariance.columns == mean.size(),
          "A mean and its covariance do not fit together.");
  require_finite(mean, "A mean");
  require_finite(covariance.cells, "A covariance");
}

Values column_means(RowsView rows, ValueSpan weights, Context& context) {
  Values means(rows.columns);
  const double total = total_weight(rows, weights);
  if (!(total > 0)) return means;
  // Summing about one of the rows keeps a large offset out of the rounding.
  const double* origin = rows[std::max_element(weights.begin(), weights.end()) - weights.begin()];
  const std::size_t block = std::max<std::size_t>(block_for(0.4 * rows.columns), 256);
  std::vector<Values> partials((rows.rows + block - 1) / block);
  parallel_for(rows.rows, block, context, [&](std::size_t begin, std::size_t end) {
    Values sums(rows.columns);
    for (std::size_t row = begin; row < end; ++row) {
      const double weight = weights.empty() ? 1 : weights[row];
      for (std::size_t c = 0; c < rows.columns; ++c) sums[c] += weight * (rows[row][c] - origin[c]);
    }
    partials[begin / block] = std::move(sums);
  });
  for (const Values& sums : partials) {
    for (std::size_t c = 0; c < rows.columns; ++c) means[c] += sums[c];
  }
  for (std::size_t c = 0; c < rows.columns; ++c) means[c] = origin[c] + means[c] / total;
  return means;
}

Moments moments_of(RowsView rows, ValueSpan weights, Context& context) {
  const std::size_t side = rows.columns;
  require_square_fits(side);
  Moments moments{total_weight(rows, weights), column_means(rows, weights, context),
                  Matrix(side, side)};
  if (!(moments.weight > 0) || side == 0) return moments;

  // Each part holds a whole matrix, so wide tables get fewer parts.
  const std::size_t most_parts = std::clamp<std::size_t>((1 << 23) / (side * side), 2, 64);
  const std::size_t block = std::max(rows.rows / most_parts + 1, block_for(0.1 * side * side + 5));
  const std::size_t chunk = side > 1024 ? 48 : 256;
  const Eigen::Map<const VectorXd> mean(moments.mean.data(), side);
  std::vector<MatrixXd> partials((rows.rows + block - 1) / block);
  parallel_for(rows.rows, block, context, [&](std::size_t begin, std::size_t end) {
    MatrixXd sums = MatrixXd::Zero(side, side), centred;
    for (; begin < end; begin += chunk, context.poll()) {
      centred = transposed(rows.slice(begin, std::min(begin + chunk, end))).colwise() - mean;
      for (Eigen::Index i = 0; i < centred.cols() && !weights.empty(); ++i) {
        centred.col(i) *= std::sqrt(weights[begin + i]);
      }
      sums.selfadjointView<Eigen::Lower>().rankUpdate(centred, 1 / moments.weight);
    }
    partials[(end - 1) / block] = std::move(sums);
  });
  for (std::size_t part = 1; part < partials.size(); ++part) partials[0] += partials[part];
  transposed(moments.covariance) = partials[0].selfadjointView<Eigen::Lower>();
  return moments;
}

Spectrum symmetric_eigen(const Matrix& symmetric, Context& context) {
  require_square(symmetric);
  const std::size_t side = symmetric.rows;
  Spectrum spectrum{Values(side), Matrix(side, side)};
  if (side == 0) return spectrum;
  const auto given = transposed(RowsView(symmetric));
  const double scale = std::max(given.cwiseAbs().maxCoeff(), std::numeric_limits<double>::min());
  const Diagonaliser solved(given / scale, context);

  const VectorXd negated = -solved.values();
  const Indices order = ascending_order(ValueSpan(negated.data(), side));
  for (std::size_t i = 0; i < side; ++i) {
    const auto vector = solved.vectors().col(order[i]);
    const double sign = vector.maxCoeff() >= -vector.minCoeff() ? 1 : -1;
    spectrum.values[i] = solved.values()[order[i]] * scale;
    transposed(spectrum.vectors).col(i) = sign * vector;
  }
  return spectrum;
}

Matrix inverse_cholesky(const Matrix& symmetric, Context& context) {
  require_square(symmetric);
  const Eigen::Index side = symmetric.rows;
  const auto given = transposed(RowsView(symmetric));
  Matrix inverse(side, side);
  auto upper = transposed(inverse);
  if (side > kPollingSide) context.poll();
  VectorXd pivots = given.diagonal();
  require((pivots.array() > 0).all(), "A covariance must have a positive diagonal.");
  // Gram-Schmidt under A: each column, less its regression on those before it, at unit variance.
  const auto take_out = [&](Eigen::Index earlier, Eigen::Index first, Eigen::Index end) {
    const auto direction = upper.col(earlier).head(earlier + 1);
    for (Eigen::Index i = first; i < end; ++i) {
      const double factor = direction.dot(given.col(i).head(earlier + 1));
      upper.col(i).head(earlier + 1) -= factor * direction;
      pivots[i] -= factor * factor;
    }
  };
  for (Eigen::Index first = 0; first < side; first += kPollingSide) {
    const Eigen::Index end = std::min(side, first + kPollingSide);
    if (first > 0) {
      // A few columns at a time, which stay in the cache while the earlier ones stream past.
      parallel_for(end - first, 8, context, [&](std::size_t from, std::size_t to) {
        for (Eigen::Index j = 0; j < first; ++j) take_out(j, first + from, first + to);
      });
    }
    for (Eigen::Index i = first; i < end; ++i) {
      upper(i, i) = 1;
      upper.col(i).head(i + 1) /= std::sqrt(std::max(pivots[i], side * kEpsilon * given(i, i)));
      take_out(i, i + 1, end);
    }
  }
  return inverse;
}

}  // namespace outskirts
