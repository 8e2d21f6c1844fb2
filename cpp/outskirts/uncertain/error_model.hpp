// Rows whose cells carry independent, symmetric errors.
#pragma once

#include "outskirts/base/matrix.hpp"

namespace outskirts::uncertain {

// An error is a Gaussian's standard deviation, or a uniform distribution's half-width.
enum class Shape { kGaussian, kUniform };

struct UncertainRow {
  const double* values;
  const double* errors;
  Shape shape;
};

struct UncertainRows {
  RowsView values, errors;
  Shape shape = Shape::kGaussian;

  std::size_t size() const { return values.rows; }
  std::size_t columns() const { return values.columns; }
  UncertainRow operator[](std::size_t row) const { return {values[row], errors[row], shape}; }
  void validate() const;
};

double normal_cdf(double z);
// The standard deviation of an error of size 1.
double unit_deviation(Shape shape);
// How many errors out a one-sided tail has shrunk to `tail`, at most. Never negative.
double reach_of(Shape shape, double tail);

// `count` evenly spread draws of errors of size 1. Each column takes every one of `count` equally
// likely strata once.
Matrix even_draws(Shape shape, std::size_t count, std::size_t columns);

// The sum of up to two errors, such as that of the difference between two cells.
class ErrorSum {
 public:
  void add(Shape shape, double error);
  // The probability of low <= error <= high.
  double within(double low, double high) const;

 private:
  double cdf(double x) const;

  double deviation_ = 0;          // of the Gaussian part
  double wide_ = 0, narrow_ = 0;  // half-widths of the uniform parts
};

}  // namespace outskirts::uncertain
