#include "outskirts/base/linear_algebra.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <string>

#include "outskirts/base/aligned.hpp"
#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/simd/kernels.hpp"

namespace outskirts {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

// Eigen is column-major, so these see the transpose: each of our rows is a column.
auto transposed(RowsView rows) {
  return Eigen::Map<const MatrixXd>(rows.data, rows.columns, rows.rows);
}
auto transposed(Matrix& matrix) {
  return Eigen::Map<MatrixXd>(matrix.cells.data(), matrix.columns, matrix.rows);
}

double total_weight(RowsView rows, ValueSpan weights) {
  require(weights.empty() || weights.size() == rows.rows, "Give one weight per row.");
  for (double weight : weights) require(weight >= 0, "Weights must not be negative.");
  return weights.empty() ? static_cast<double>(rows.rows) : sum(weights);
}

// The bulk of `inverse_cholesky`, as tiles: it takes the finished rows out of the next kPanelRows.
class FinishedRows {
 public:
  static constexpr std::size_t kStep = simd::kPanelRows;

  FinishedRows(const Matrix& symmetric, Matrix& inverse)
      : symmetric_(symmetric),
        inverse_(inverse),
        side_(symmetric.rows),
        finished_(side_ / kStep * kStep * side_),
        given_(side_ * kStep),
        factors_(side_ * kStep),
        by_row_(kStep * side_) {}

  // The kStep rows before `first` have been finished since the last call.
  void take_out(std::size_t first, double* pivots, Context& context) {
    const std::size_t count = std::min(kStep, side_ - first);
    for (std::size_t row = first - kStep; row < first; ++row) {
      for (std::size_t c = 0; c < first; c += kStep)
        std::copy_n(inverse_[row] + c, kStep, &finished_[c * side_ + row * kStep]);
    }
    for (std::size_t c = 0; c < first; ++c) {
      std::fill(std::copy_n(symmetric_[c] + first, count, &given_[c * kStep]),
                given_.data() + (c + 1) * kStep, 0.0);
    }
    const std::size_t block = round_up(block_for(0.3 * first), kStep);
    const auto for_each_step = [&](auto work) {
      parallel_for(first, block, context, [&](std::size_t begin, std::size_t end) {
        for (; begin < end; begin += kStep) work(begin);
      });
    };
    for_each_step([&](std::size_t row) {
      multiply({inverse_[row], kStep, side_}, row + kStep, given_.data(), &factors_[row * kStep],
               kStep);
    });
    for (std::size_t row = 0; row < first; ++row) {
      for (std::size_t i = 0; i < count; ++i) {
        by_row_[i * first + row] = -factors_[row * kStep + i];
        pivots[first + i] -= square(factors_[row * kStep + i]);
      }
    }
    for_each_step([&](std::size_t c) {
      multiply({&by_row_[c], count, first}, first - c, &finished_[c * side_ + c * kStep],
               inverse_[first] + c, side_);
    });
  }

 private:
  // The first `length` cells of each of the `rows`, times a panel.
  static void multiply(RowsView rows, std::size_t length, const double* panel, double* out,
                       std::size_t out_stride) {
    static constexpr double kNoTerms[kStep] = {};
    const double* queries[kStep];
    double* out_rows[kStep];
    for (std::size_t i = 0; i < rows.rows; ++i) {
      queries[i] = rows[i];
      out_rows[i] = out + i * out_stride;
    }
    simd::kernels().wide.store[simd::kPower](
        {queries, kNoTerms, rows.rows, panel, kNoTerms, 1, length, 1}, out_rows);
  }

  const Matrix& symmetric_;
  Matrix& inverse_;
  std::size_t side_;
  AlignedVector<double> finished_;  // in panels of kStep columns
  AlignedVector<double> given_, factors_, by_row_;
};

}  // namespace

void require_square_fits(std::size_t columns) {
  if (columns <= kMaxSquareSide) return;
  throw InvalidInput("X has " + std::to_string(columns) + " columns, but a covariance takes " +
                     std::to_string(kMaxSquareSide) +
                     " at most. Drop columns, or use IsolationForest or KNN.");
}

void require_square(const Matrix& matrix) {
  require(matrix.rows == matrix.columns, "The matrix must be square.");
  require_square_fits(matrix.rows);
  for (double cell : matrix.cells) {
    require(std::isfinite(cell), "X's values are too large to square. Rescale them.");
  }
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

Matrix inverse_cholesky(const Matrix& symmetric, Context& context) {
  require_square(symmetric);
  const Eigen::Index side = symmetric.rows;
  const auto given = transposed(RowsView(symmetric));
  Matrix inverse(side, side);
  auto upper = transposed(inverse);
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
  constexpr Eigen::Index kStep = FinishedRows::kStep;
  std::optional<FinishedRows> finished;
  if (side > kStep) finished.emplace(symmetric, inverse);
  for (Eigen::Index first = 0; first < side; first += kStep) {
    const Eigen::Index end = std::min(side, first + kStep);
    if (first > 0) finished->take_out(first, pivots.data(), context);
    for (Eigen::Index i = first; i < end; ++i) {
      upper(i, i) = 1;
      upper.col(i).head(i + 1) /= std::sqrt(std::max(pivots[i], side * kEpsilon * given(i, i)));
      take_out(i, i + 1, end);
    }
  }
  return inverse;
}

}  // namespace outskirts
