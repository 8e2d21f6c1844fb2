#include "outskirts/base/leading_axis.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/linear_algebra.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"

namespace outskirts {
namespace {

constexpr std::size_t kBasisSize = 24, kMostRestarts = 20, kMostParts = 16;
constexpr double kTolerance = 1e-11;

void add_multiple(double factor, const double* from, Values& to) {
  for (std::size_t c = 0; c < to.size(); ++c) to[c] += factor * from[c];
}

// Returns the length that it had.
double normalise(Values& vector) {
  const double length = std::sqrt(dot(vector.data(), vector.data(), vector.size()));
  for (double& part : vector) part /= length;
  return length;
}

// The covariance of the rows, each divided by `unit`, times a vector.
Values covariance_times(RowsView rows, ValueSpan mean, double unit, const Values& vector,
                        Context& context) {
  const std::size_t block = std::max(rows.rows / kMostParts + 1, block_for(2.0 * rows.columns));
  std::vector<Values> parts((rows.rows + block - 1) / block, Values(rows.columns));
  parallel_for(rows.rows, block, context, [&](std::size_t begin, std::size_t end) {
    Values centred(rows.columns);
    for (std::size_t row = begin; row < end; ++row) {
      if (row % 1024 == 1023) context.poll();
      for (std::size_t c = 0; c < rows.columns; ++c)
        centred[c] = (rows[row][c] - mean[c]) * (1 / unit);
      add_multiple(dot(centred.data(), vector.data(), rows.columns), centred.data(),
                   parts[begin / block]);
    }
  });
  Values product(rows.columns);
  for (const Values& part : parts) add_multiple(1.0 / rows.rows, part.data(), product);
  return product;
}

}  // namespace

Spectrum leading_axis(RowsView rows, ValueSpan mean, Context& context) {
  double unit = 1e-160;
  for (std::size_t row = 0; row < rows.rows; ++row) {
    for (std::size_t c = 0; c < rows.columns; ++c)
      unit = std::max(unit, std::abs(rows[row][c] - mean[c]));
  }
  Values axis(rows.columns);
  Random random(0);
  for (double& part : axis) part = random.uniform() - 0.5;
  normalise(axis);

  double variance = 0;
  for (std::size_t restart = 0; restart < kMostRestarts; ++restart) {
    Matrix basis(0, rows.columns);
    Values diagonal, beside;
    do {
      basis.append(axis.data());
      Values next = covariance_times(rows, mean, unit, axis, context);
      diagonal.push_back(dot(next.data(), axis.data(), rows.columns));
      // Twice, since one round leaves the rounding error of what it removed.
      for (std::size_t i = 0; i < 2 * basis.rows; ++i) {
        const double* earlier = basis[i % basis.rows];
        add_multiple(-dot(earlier, next.data(), rows.columns), earlier, next);
      }
      beside.push_back(normalise(next));
      axis = std::move(next);
    } while (basis.rows < std::min(kBasisSize, rows.columns) &&
             beside.back() > kTolerance * std::ranges::max(diagonal));

    Matrix projected(basis.rows, basis.rows);
    for (std::size_t i = 0; i < basis.rows; ++i) {
      projected[i][i] = diagonal[i];
      if (i > 0) projected[i][i - 1] = projected[i - 1][i] = beside[i - 1];
    }
    const Spectrum spectrum = symmetric_eigen(projected, context);
    variance = spectrum.values[0];
    axis.assign(rows.columns, 0);
    for (std::size_t i = 0; i < basis.rows; ++i)
      add_multiple(spectrum.vectors[0][i], basis[i], axis);
    normalise(axis);
    const double residual = beside.back() * std::abs(spectrum.vectors[0][basis.rows - 1]);
    if (residual <= kTolerance * variance) break;
  }
  if (const auto [low, high] = std::ranges::minmax(axis); -low > high) {
    for (double& part : axis) part = -part;
  }
  return {{variance * unit * unit}, Matrix(RowsView{axis.data(), 1, rows.columns})};
}

}  // namespace outskirts
